import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { useRows } from '../data/hooks';
import { withCommas } from '../format';
import { When } from './basics';

export interface Column<Row> {
  title: string;
  tip?: string;
  /** A `name` column takes the room that the others leave. Numbers are the default. */
  kind?: 'name' | 'text';
  cell: (row: Row) => ComponentChildren;
  sortKey?: (row: Row) => number | string | undefined;
  /** As text is, when it is first sorted by. */
  isLeastFirst?: boolean;
}

export interface Paging {
  page: number;
  size: number;
  total: number;
  onPage: (page: number) => void;
}

export function Pager({ page, size, total, onPage }: Paging) {
  if (total <= size) return null;
  const last = Math.ceil(total / size) - 1;
  const button = (label: string, sign: string, target: number) => (
    <button aria-label={label} disabled={target === page || target < 0 || target > last} onClick={() => onPage(target)}>
      {sign}
    </button>
  );
  return (
    <div class="pager">
      <span>
        {withCommas(page * size + 1)}–{withCommas(Math.min(total, (page + 1) * size))} of {withCommas(total)}
      </span>
      {button('First page', '«', 0)}
      {button('Previous page', '‹', page - 1)}
      {button('Next page', '›', page + 1)}
      {button('Last page', '»', last)}
    </div>
  );
}

/** A sort is a column's title, after a minus sign if the largest come first. */
export function sorted<Row>(rows: Row[], columns: Column<Row>[], sort: string): Row[] {
  const key = columns.find(({ title }) => title === sort.replace(/^-/, ''))?.sortKey;
  if (!key) return rows;
  const sign = sort.startsWith('-') ? -1 : 1;
  const keyed = rows.map((row) => ({ row, value: key(row) }));
  keyed.sort(({ value: left }, { value: right }) => {
    if (left === undefined || right === undefined) return Number(left === undefined) - Number(right === undefined);
    return left === right ? 0 : left < right ? -sign : sign;
  });
  return keyed.map(({ row }) => row);
}

interface TableProps<Row> {
  columns: Column<Row>[];
  rows: Row[];
  sort?: string;
  onSort?: (sort: string) => void;
  isCurrent?: (row: Row) => boolean;
}

export function Table<Row>({ columns, rows, sort, onSort, isCurrent }: TableProps<Row>) {
  const heading = ({ title, tip, kind, sortKey, isLeastFirst }: Column<Row>) => {
    const order = sort === title ? 'ascending' : sort === `-${title}` ? 'descending' : undefined;
    const isNextAscending = order ? order === 'descending' : (isLeastFirst ?? kind !== undefined);
    return (
      <th key={title} class={kind} aria-sort={order} data-tip={tip && `${title}\n${tip}`}>
        {sortKey && onSort ? (
          <button onClick={() => onSort(isNextAscending ? title : `-${title}`)}>{title}</button>
        ) : (
          title
        )}
      </th>
    );
  };
  return (
    <div class="table">
      <table>
        <thead>
          <tr>{columns.map(heading)}</tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index} class={isCurrent?.(row) ? 'current' : undefined}>
              {columns.map(({ title, kind, cell }) => (
                <td key={title} class={kind}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** For rows that are all here. It keeps its own page unless it is given one. */
export function PagedTable<Row>(props: TableProps<Row> & Pick<Paging, 'size'> & Partial<Paging>) {
  const [ownPage, setOwnPage] = useState(0);
  const { rows, size, page: wanted = ownPage, onPage = setOwnPage } = props;
  const page = wanted > 0 && wanted * size < rows.length ? Math.floor(wanted) : 0;
  return (
    <>
      <Table {...props} rows={rows.slice(page * size, (page + 1) * size)} />
      <Pager page={page} size={size} total={rows.length} onPage={onPage} />
    </>
  );
}

/** For a list of any length, of which it loads only the page that it shows. */
export function RemoteTable<Row>(
  props: Omit<TableProps<Row>, 'rows'> & { list: string; size: number } & Partial<Paging>,
) {
  const [ownPage, setOwnPage] = useState(0);
  const { list, size, page = ownPage, onPage = setOwnPage } = props;
  return (
    <When loaded={useRows<Row>(list, page * size, size)}>
      {({ total, at }) => (
        <>
          <Table
            {...props}
            rows={Array.from({ length: size }, (_, index) => at(page * size + index) ?? []).flat() as Row[]}
          />
          <Pager page={page} size={size} total={total} onPage={onPage} />
        </>
      )}
    </When>
  );
}
