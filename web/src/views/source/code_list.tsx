// A list of any length that loads and draws only the rows in sight.
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Failure } from '../../components/basics';
import { useSize } from '../../components/size';
import { useRows } from '../../data/hooks';
import { clamp } from '../../format';

const rowHeight = 22;
const titlesHeight = 34;
const spareRows = 6;

/** Shown below a row. */
export interface Note {
  row: number;
  height: number;
  content: ComponentChildren;
}

const heightOf = (notes: Note[]) => notes.reduce((sum, note) => sum + note.height, 0);

interface Props<Row> {
  label: string;
  list: string;
  /** Of the columns. */
  titles: ComponentChildren;
  notes: Note[];
  /** The row to keep in sight. */
  current: number | undefined;
  classOf: (row: Row, index: number) => string;
  /** A key may choose a row that has not loaded. */
  onChoose: (index: number, row: Row | undefined) => void;
  children: (row: Row) => ComponentChildren;
}

export function CodeList<Row>({ label, list, titles, notes, current, classOf, onChoose, children }: Props<Row>) {
  const scroller = useRef<HTMLDivElement>(null);
  const { height } = useSize(scroller);
  const [scrolled, setScrolled] = useState(0);
  const topOf = (row: number) => row * rowHeight + heightOf(notes.filter((note) => note.row < row));
  const first = Math.max(0, Math.floor((scrolled - heightOf(notes)) / rowHeight) - spareRows);
  // No row is laid out until the list has its size and its place.
  const count = height && Math.ceil((height + heightOf(notes)) / rowHeight) + 2 * spareRows;
  const { data, error } = useRows<Row>(list, first, count);
  const total = data?.total ?? 0;

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element || current === undefined || !total) return;
    const clientHeight = element.clientHeight - titlesHeight;
    const offset = topOf(current) - element.scrollTop;
    // A row that was chosen here stays under the pointer. One that was chosen elsewhere gets room around it.
    const isOwn =
      document.activeElement === element && Math.abs(offset - clientHeight / 2) < clientHeight / 2 + 2 * rowHeight;
    if (isOwn) element.scrollTop += offset - clamp(offset, 0, clientHeight - rowHeight);
    else if (offset < 0 || offset > 0.75 * clientHeight) element.scrollTop = topOf(current) - clientHeight * 0.35;
    setScrolled(element.scrollTop);
  }, [current, total]);

  const step = (event: KeyboardEvent) => {
    const page = Math.max(1, Math.floor((height - titlesHeight) / rowHeight) - 2);
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: total, Home: -total };
    if (!Object.hasOwn(steps, event.key) || total === 0) return;
    event.preventDefault();
    // After scrolling away from the selection, keys go on from what is in sight.
    const offset = current === undefined ? -Infinity : topOf(current) - (scroller.current?.scrollTop ?? 0);
    const from = offset > -rowHeight && offset < height ? (current ?? 0) : Math.floor(scrolled / rowHeight);
    const index = clamp(from + steps[event.key as keyof typeof steps], 0, total - 1);
    onChoose(index, data?.at(index));
  };

  const rows = Array.from({ length: count }, (_, offset) => {
    const index = first + offset;
    const row = data?.at(index);
    if (!row) return null;
    const state = `${classOf(row, index)} ${index === current ? 'current' : ''}`;
    return [
      <div key={index} class={`code-row ${state}`} onClick={() => onChoose(index, row)}>
        {children(row)}
      </div>,
      ...notes
        .filter((note) => note.row === index)
        .map((note, key) => (
          <div key={`${index}.${key}`} class="code-note" style={{ height: note.height }}>
            {note.content}
          </div>
        )),
    ];
  });
  const firstLoaded = first + Math.max(0, rows.findIndex(Boolean));
  return (
    <div
      ref={scroller}
      class="code-list"
      role="region"
      aria-label={label}
      tabIndex={0}
      onKeyDown={step}
      onScroll={(event) => setScrolled(event.currentTarget.scrollTop)}
    >
      {error && <Failure error={error} />}
      <div>
        <div class="code-titles" style={{ height: titlesHeight }}>
          {titles}
        </div>
        <div style={{ height: topOf(total), paddingTop: topOf(firstLoaded) }}>{rows.flat()}</div>
      </div>
    </div>
  );
}
