// The launch that the Kernel, Source and Compare views are about, and the one that it is compared with.
import { usePageState } from '../state';
import { type Loading, useResource, useWholeList } from './hooks';
import type { Kernel, Launch, Page, Report } from './types';

/** By default, the best-known launch of the kernel that takes the most time. Null if there is no launch at all. */
export function useLaunch(): Loading<Launch | null> {
  const kernels = useResource<Page<Kernel>>('0/kernels/0');
  const id = usePageState().launch ?? kernels.data?.rows[0]?.launch;
  const launch = useResource<Launch>(id === undefined ? undefined : `0/launch/${encodeURIComponent(id)}`);
  return id === undefined ? { data: kernels.data && null, error: kernels.error } : launch;
}

/** Pairs kernels by signature, by a name that only one has on each side, or by being the only one on each side. */
export function counterpartFinder(theirs: Kernel[], ours: Kernel[]): (kernel: Kernel) => Kernel | undefined {
  if (ours.length === 1 && theirs.length === 1) return () => theirs[0];
  const uniqueNames = (kernels: Kernel[]) => {
    const byName = new Map<string, Kernel | undefined>();
    for (const kernel of kernels) byName.set(kernel.name, byName.has(kernel.name) ? undefined : kernel);
    return byName;
  };
  const byIdentity = new Map(theirs.map((kernel) => [kernel.identity, kernel]));
  const [theirNames, ourNames] = [uniqueNames(theirs), uniqueNames(ours)];
  return ({ identity, name }) => byIdentity.get(identity) ?? (ourNames.get(name) && theirNames.get(name));
}

export interface Baseline extends Loading<Launch> {
  /** 1 if it is in the baseline report. */
  report: number;
}

/** The chosen baseline. With a second report and no choice, it is the launch's counterpart there. */
export function useBaseline(launch: Launch): Baseline {
  const { base } = usePageState();
  const isAutomatic = useResource<Report>('0/report').data?.reports === 2 && base === undefined;
  const ours = useWholeList<Kernel>(isAutomatic ? '0/kernels' : undefined).data?.rows;
  const theirs = useWholeList<Kernel>(isAutomatic ? '1/kernels' : undefined).data?.rows;
  const kernel = ours?.find(({ id }) => id === launch.kernel);
  const counterpart = kernel && theirs && counterpartFinder(theirs, ours ?? [])(kernel);
  const [, report = '0', id] = /^([01])\.(\d+)$/.exec(counterpart ? `1.${counterpart.launch}` : (base ?? '')) ?? [];
  return { ...useResource<Launch>(id && `${report}/launch/${id}`), report: Number(report) };
}
