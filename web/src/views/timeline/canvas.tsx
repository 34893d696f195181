// The timeline's canvas, and what the pointer does on it.
import { useEffect, useLayoutEffect, useMemo, useReducer, useRef, useState } from 'preact/hooks';
import { Failure } from '../../components/basics';
import { useSize } from '../../components/size';
import { hideTip, showTip } from '../../components/tooltip';
import type { Mark } from '../../data/marks';
import type { Track } from '../../data/timeline_types';
import type { Origin } from '../../data/types';
import { clamp, valueText, withCommas } from '../../format';
import { draw } from './draw';
import { RowLabels } from './labels';
import { choosing, type Navigation, selecting } from './navigation';
import { readPalette } from './palette';
import { heightOf, pinnedHeightOf, rowOf } from './rows';
import { gutter, headerHeight, markAt, overviewHeight, type Scene } from './scene';
import { panned, type Span, within, zoomed } from './span';
import { Tiles } from './tiles';

const leastDrag = 4;
const bottomMargin = 8;

interface Props extends Pick<Scene, 'chosen' | 'tracks' | 'rows' | 'matches' | 'selected' | 'rejections'> {
  navigation: Navigation;
  origin: Origin;
  /** Whenever it has been drawn with all that it asked for. */
  onDrawn: () => void;
}

interface Drag {
  x: number;
  y: number;
  span: Span;
  scrolled: number;
  action: 'centre' | 'pan' | 'choose';
  hasMoved: boolean;
}

function describe({ name, count, busy, start, end }: Mark, { state }: Track, origin: Origin): string {
  const time = `${valueText({ value: busy, origin }, 'ns')}, ${origin}`;
  if (state && count === 1) return `Without a break\n${time}`;
  if (state)
    return `${valueText({ value: (100 * busy) / (end - start), origin }, 'percent')} of the time here\n${time}`;
  return count === 1 ? `${name}\n${time}` : `${withCommas(count)} events, such as ${name}\n${time}. Click to zoom in.`;
}

export function TimelineCanvas({ navigation, origin, onDrawn, ...props }: Props) {
  const { rows, selected } = props;
  const { whole, span } = navigation;
  const scroller = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const drag = useRef<Drag>();
  const [dragged, setDragged] = useState<Span>();
  const { width, height } = useSize(scroller);
  const [scrolled, setScrolled] = useState(0);
  const [, refresh] = useReducer<number, undefined>((count) => count + 1, 0);
  const tiles = useMemo(() => new Tiles(() => refresh(undefined)), []);
  const palette = useMemo(readPalette, [document.documentElement.dataset.theme]);
  const scene: Scene = {
    ...props,
    chosen: dragged ?? props.chosen,
    span,
    whole,
    width,
    height,
    scrolled,
    tiles,
    palette,
  };

  useLayoutEffect(() => {
    const element = canvas.current;
    const pen = element?.getContext('2d', { alpha: false });
    if (!element || !pen) return undefined;
    element.ariaBusy = 'true';
    if (width <= gutter) return undefined;
    const frame = requestAnimationFrame(() => {
      const pixels = { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) };
      if (element.width !== pixels.width || element.height !== pixels.height) Object.assign(element, pixels);
      pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
      draw(pen, scene);
      tiles.fetch();
      element.ariaBusy = String(tiles.isBusy);
      if (!tiles.isBusy) onDrawn();
    });
    return () => cancelAnimationFrame(frame);
  });

  // The selected event's row is brought into sight, and at first a GPU's.
  const isPlaced = useRef(false);
  useEffect(() => {
    const isFirst = !selected && !isPlaced.current;
    const row = selected ? rowOf(rows, selected) : isFirst && rows.find(({ track }) => track?.state);
    const element = scroller.current;
    if (!element || height === 0) return;
    isPlaced.current = true;
    if (!row || row.isPinned) return;
    const [covered, room] = [pinnedHeightOf(rows), element.clientHeight - headerHeight];
    const offset = row.top - element.scrollTop;
    if (offset < covered || offset + (isFirst ? 2 : 1) * row.height > room)
      element.scrollTop = row.top - (covered + room) / 2;
  }, [selected, height]);

  const shareAt = (x: number) => clamp((x - gutter) / (width - gutter), 0, 1);
  const timeAt = ({ from, to }: Span, x: number) => from + shareAt(x) * (to - from);
  const centreOverviewAt = (x: number) =>
    navigation.show(within(whole, timeAt(whole, x) - (span.to - span.from) / 2, span.to - span.from));

  const onWheel = (event: WheelEvent) => {
    if (event.offsetX < gutter) return;
    event.preventDefault();
    const scale = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    const sideways = event.shiftKey ? event.deltaY || event.deltaX : event.deltaX;
    if (event.shiftKey || Math.abs(sideways) > Math.abs(event.deltaY)) {
      navigation.show(panned(whole, navigation.span, (scale * sideways) / width));
    } else {
      navigation.show(zoomed(whole, navigation.span, 2 ** ((scale * event.deltaY) / 250), shareAt(event.offsetX)));
    }
  };

  const onPointerDown = (event: PointerEvent) => {
    if (event.button > 1) return;
    canvas.current?.setPointerCapture(event.pointerId);
    const { offsetX: x, offsetY: y } = event;
    const pans = event.shiftKey || event.button === 1 || (event.pointerType === 'touch' && y >= headerHeight);
    const action = y < overviewHeight ? 'centre' : pans ? 'pan' : 'choose';
    drag.current = { x, y, span, scrolled, action, hasMoved: action === 'centre' };
    if (action === 'centre') centreOverviewAt(x);
  };

  const between = (start: Drag, x: number) => ({
    from: timeAt(start.span, Math.min(start.x, x)),
    to: timeAt(start.span, Math.max(start.x, x)),
  });

  const onPointerMove = (event: PointerEvent) => {
    const start = drag.current;
    const { offsetX: x, offsetY: y } = event;
    if (!start) {
      const found = markAt(scene, x, y);
      canvas.current?.classList.toggle('pointing', found !== undefined && !found.track.state);
      if (found) showTip(describe(found.mark, found.track, origin), event.clientX, event.clientY);
      else hideTip();
    } else if (start.action === 'centre') {
      centreOverviewAt(x);
    } else if (!(start.hasMoved ||= Math.hypot(x - start.x, y - start.y) > leastDrag)) {
      return;
    } else if (start.action === 'pan') {
      navigation.show(panned(whole, start.span, (start.x - x) / (width - gutter)));
      scroller.current?.scrollTo({ top: start.scrolled + start.y - y });
    } else {
      const { from, to } = between(start, x);
      setDragged({ from, to });
      showTip(valueText({ value: to - from, origin }, 'ns'), event.clientX, event.clientY);
    }
  };

  const endDrag = () => {
    drag.current = undefined;
    setDragged(undefined);
    hideTip();
  };

  const onPointerUp = ({ offsetX: x, offsetY: y }: PointerEvent) => {
    const start = drag.current;
    endDrag();
    if (start?.hasMoved && start.action === 'choose') navigation.change(choosing(between(start, x)));
    if (!start || start.hasMoved) return;
    const { mark, track } = markAt(scene, x, y) ?? {};
    if (mark && mark.count > 1) navigation.show(zoomed(whole, span, 1 / 16, shareAt(x)));
    else navigation.change(selecting(track?.state ? undefined : mark));
  };

  const onDoubleClick = (event: MouseEvent) => {
    const { mark } = markAt(scene, event.offsetX, event.offsetY) ?? {};
    if (mark?.count === 1) navigation.zoomTo([mark], 1.3);
  };

  const fullHeight = headerHeight + heightOf(rows) + bottomMargin;
  return (
    <div
      ref={scroller}
      class="card tracks-frame"
      role="region"
      aria-label="Tracks"
      style={{ flexBasis: fullHeight + 2 }}
      tabIndex={0}
      onScroll={(event) => setScrolled(event.currentTarget.scrollTop)}
    >
      <div style={{ height: Math.max(height, fullHeight) }}>
        <div class="in-sight" style={{ height }}>
          <canvas
            ref={canvas}
            role="img"
            aria-label="Timeline. Press n and p to step through its events."
            style={{ width, height }}
            onWheel={onWheel}
            onPointerDown={onPointerDown}
            onPointerMove={onPointerMove}
            onPointerUp={onPointerUp}
            onPointerCancel={endDrag}
            onDblClick={onDoubleClick}
          />
          <RowLabels scene={scene} />
          {tiles.error && <Failure error={tiles.error} />}
        </div>
      </div>
    </div>
  );
}
