import { useEffect, useLayoutEffect, useMemo, useReducer, useRef, useState } from 'preact/hooks';
import { load, retryDelay, Unanswered } from './source';
import type { Page } from './types';

/** Neither member is set while it loads. */
export interface Loading<Data> {
  data?: Data;
  error?: Error;
}

interface Entry extends Loading<unknown> {
  settled: Promise<void>;
}

const mostEntries = 2000;
const cache = new Map<string, Entry>();

/** Starts loading a resource, unless that has been done. The least recently used are forgotten. */
export function request(key: string): Entry {
  const entry: Entry = cache.get(key) ?? {
    settled: load(key).then(
      (data) => void (entry.data = data),
      (error: unknown) => void (entry.error = error as Error),
    ),
  };
  cache.delete(key);
  cache.set(key, entry);
  if (cache.size > mostEntries) cache.delete(cache.keys().next().value ?? '');
  return entry;
}

/** So that a resource that failed, as when a tunnel dropped, is asked for again. */
export function forgetFailures(): void {
  for (const [key, entry] of cache) if (entry.error) cache.delete(key);
}

function useResources<Data>(keys: string[]): Loading<Data>[] {
  const [, refresh] = useReducer<number, undefined>((count) => count + 1, 0);
  const entries = keys.map(request);
  const waiting = entries.filter((entry) => entry.data === undefined && !entry.error);
  useLayoutEffect(() => {
    let isCurrent = true;
    for (const entry of waiting) void entry.settled.then(() => isCurrent && refresh(undefined));
    const retry = () => {
      for (const key of keys) if (cache.get(key)?.error) cache.delete(key);
      refresh(undefined);
    };
    const timer = entries.some(({ error }) => error instanceof Unanswered) ? setTimeout(retry, retryDelay) : undefined;
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  });
  return entries as Loading<Data>[];
}

export function useResource<Data>(key: string | undefined): Loading<Data> {
  return useResources<Data>(key === undefined ? [] : [key])[0] ?? {};
}

/** While `keeps` holds, an undefined value gives the last one that was not. */
export function useLast<Value>(value: Value | undefined, keeps = true): Value | undefined {
  const last = useRef(value);
  if (value !== undefined || !keeps) last.current = value;
  return last.current;
}

/** Text as it was when typing last paused. */
export function useSettled(text: string): string {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), 150);
    return () => clearTimeout(timer);
  }, [text]);
  return settled;
}

export interface Rows<Row> {
  total: number;
  /** Undefined until it has loaded. */
  at: (index: number) => Row | undefined;
}

/** Loads only the pages of a list that hold the given rows. */
export function useRows<Row>(list: string | undefined, first: number, count: number): Loading<Rows<Row>> {
  const head = useResource<Page<Row>>(list && `${list}/0`);
  const { total = 0, size = 1 } = head.data ?? {};
  const firstPage = Math.floor(Math.max(0, first) / size);
  const length = Math.max(0, Math.ceil(Math.min(first + count, total) / size) - firstPage);
  const pages = useResources<Page<Row>>(Array.from({ length }, (_, index) => `${list ?? ''}/${firstPage + index}`));
  const at = (index: number) => pages[Math.floor(index / size) - firstPage]?.data?.rows[index % size];
  return { data: head.data && { total, at }, error: head.error ?? pages.find((page) => page.error)?.error };
}

/** A list that is sorted or searched here. It grows a page at a time, so its first rows show at once. */
export function useWholeList<Row>(list: string | undefined): Loading<Page<Row>> {
  const head = useResource<Page<Row>>(list && `${list}/0`);
  const [rest, setRest] = useState<{ list?: string; rows: Row[]; error?: Error }>({ rows: [] });
  useEffect(() => {
    const stop = new AbortController();
    const { total = 0, size = 1 } = head.data ?? {};
    void (async () => {
      const rows: Row[] = [];
      for (let page = 1; page * size < total; ++page) {
        const entry = request(`${list ?? ''}/${page}`);
        await entry.settled;
        if (stop.signal.aborted) return;
        if (entry.error instanceof Unanswered) {
          cache.delete(`${list ?? ''}/${page--}`);
          await new Promise((resume) => setTimeout(resume, retryDelay));
          continue;
        }
        rows.push(...((entry.data as Page<Row> | undefined)?.rows ?? []));
        setRest({ list, rows: [...rows], error: entry.error });
        if (entry.error) return;
      }
    })();
    return () => stop.abort();
  }, [list, head.data]);
  return useMemo(() => {
    if (!head.data || rest.list !== list) return { data: head.data, error: head.error };
    return { data: { ...head.data, rows: [...head.data.rows, ...rest.rows] }, error: rest.error };
  }, [head.data, head.error, rest, list]);
}
