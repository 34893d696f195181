// The timeline's canvas, and what the pointer does on it.
import { useEffect, useLayoutEffect, useMemo, useReducer, useRef, useState } from 'preact/hooks';
import { Failure } from '../../components/basics';
import { useSize } from '../../components/size';
import { hideTip, showTip } from '../../components/tooltip';
import type { Origin } from '../../data/types';
import { valueText, withCommas } from '../../format';
import { draw, gutter, headerHeight, markAt, overviewHeight, type Scene } from './draw';
import { readPalette } from './palette';
import { heightOf, rowOf } from './rows';
import { around, panned, within, zoomed } from './span';
import { type Mark, type Span, Tiles } from './tiles';

const leastDrag = 4;

interface Props extends Pick<Scene, 'span' | 'whole' | 'rows' | 'search' | 'selected'> {
  origin: Origin;
  onSpan: (change: (span: Span) => Span) => void;
  onSelect: (mark: Mark | undefined) => void;
}

function describe({ name, count, busy }: Mark, origin: Origin): string {
  const time = `${valueText({ value: busy, origin }, 'ns')}, ${origin}`;
  return count === 1 ? `${name}\n${time}` : `${withCommas(count)} events, such as ${name}\n${time}. Click to zoom in.`;
}

export function TimelineCanvas({ origin, onSpan, onSelect, ...props }: Props) {
  const { whole, rows, selected } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const drag = useRef<{
    x: number;
    y: number;
    span: Span;
    scrolled: number;
    isOnOverview: boolean;
    hasMoved: boolean;
  }>();
  const { width, height } = useSize(scroller);
  const [scrolled, setScrolled] = useState(0);
  const [, refresh] = useReducer<number, undefined>((count) => count + 1, 0);
  const tiles = useMemo(() => new Tiles(() => refresh(undefined)), []);
  const palette = useMemo(readPalette, [document.documentElement.dataset.theme]);
  const scene: Scene = { ...props, width, height, scrolled, tiles, palette };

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
    });
    return () => cancelAnimationFrame(frame);
  });

  useEffect(() => {
    const row = selected && rowOf(rows, selected);
    const element = scroller.current;
    if (!row || !element || height === 0) return;
    const offset = row.top - element.scrollTop;
    if (offset < 0 || offset + row.height > height - headerHeight)
      element.scrollTop = row.top - (height - headerHeight) / 2;
  }, [selected, rows, height]);

  const shareAt = (x: number) => (x - gutter) / (width - gutter);
  const centreOverviewAt = (x: number) =>
    onSpan(({ from, to }) =>
      within(whole, whole.from + shareAt(x) * (whole.to - whole.from) - (to - from) / 2, to - from),
    );

  const onWheel = (event: WheelEvent) => {
    if (event.offsetX < gutter) return;
    event.preventDefault();
    const scale = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    const sideways = event.shiftKey ? event.deltaY || event.deltaX : event.deltaX;
    if (event.shiftKey || Math.abs(sideways) > Math.abs(event.deltaY)) {
      onSpan((span) => panned(whole, span, (scale * sideways) / width));
    } else {
      onSpan((span) => zoomed(whole, span, 2 ** ((scale * event.deltaY) / 250), shareAt(event.offsetX)));
    }
  };

  const onPointerDown = (event: PointerEvent) => {
    if (event.button !== 0) return;
    canvas.current?.setPointerCapture(event.pointerId);
    const isOnOverview = event.offsetY < overviewHeight;
    drag.current = {
      x: event.clientX,
      y: event.clientY,
      span: props.span,
      scrolled,
      isOnOverview,
      hasMoved: isOnOverview,
    };
    if (isOnOverview) centreOverviewAt(event.offsetX);
  };

  const onPointerMove = (event: PointerEvent) => {
    const start = drag.current;
    if (!start) {
      const mark = markAt(scene, event.offsetX, event.offsetY);
      canvas.current?.classList.toggle('pointing', mark !== undefined);
      if (mark) showTip(describe(mark, origin), event.clientX, event.clientY);
      else hideTip();
    } else if (start.isOnOverview) {
      centreOverviewAt(event.offsetX);
    } else if ((start.hasMoved ||= Math.hypot(event.clientX - start.x, event.clientY - start.y) > leastDrag)) {
      onSpan(() => panned(whole, start.span, (start.x - event.clientX) / (width - gutter)));
      scroller.current?.scrollTo({ top: start.scrolled + start.y - event.clientY });
    }
  };

  const onPointerUp = (event: PointerEvent) => {
    const isClick = drag.current?.hasMoved === false;
    drag.current = undefined;
    if (!isClick) return;
    const mark = markAt(scene, event.offsetX, event.offsetY);
    if (mark && mark.count > 1) onSpan((span) => zoomed(whole, span, 1 / 16, shareAt(event.offsetX)));
    else onSelect(mark);
  };

  const onDoubleClick = (event: MouseEvent) => {
    const mark = markAt(scene, event.offsetX, event.offsetY);
    if (mark?.count === 1) onSpan(() => around(whole, [mark], 1.3));
  };

  return (
    <div
      ref={scroller}
      class="card tracks-frame"
      tabIndex={0}
      onScroll={(event) => setScrolled(event.currentTarget.scrollTop)}
    >
      {tiles.error && <Failure error={tiles.error} />}
      <div style={{ height: Math.max(height, headerHeight + heightOf(rows) + 8) }}>
        <canvas
          ref={canvas}
          role="img"
          aria-label="Timeline. Press n and p to step through its events."
          style={{ width, height }}
          onWheel={onWheel}
          onPointerDown={onPointerDown}
          onPointerMove={onPointerMove}
          onPointerUp={onPointerUp}
          onPointerCancel={() => (drag.current = undefined)}
          onDblClick={onDoubleClick}
        />
      </div>
    </div>
  );
}
