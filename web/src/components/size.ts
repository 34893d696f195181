import type { RefObject } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';

/** An element's inner size, kept up to date. */
export function useSize(element: RefObject<HTMLElement>): { width: number; height: number } {
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const target = element.current;
    if (!target) return undefined;
    // In a task of its own, or one frame would lay out both a view and all that depends on its size.
    const measure = () => setSize({ width: target.clientWidth, height: target.clientHeight });
    const observer = new ResizeObserver(() => setTimeout(measure));
    observer.observe(target);
    return () => observer.disconnect();
  }, [element]);
  return size;
}
