import { useEffect, useErrorBoundary, useMemo, useRef, useState } from 'preact/hooks';
import { Failure, Link, When } from './components/basics';
import { OriginLegend } from './components/figure';
import { isEditorDark } from './data/editor';
import { lacks } from './data/embedded';
import { useResource } from './data/hooks';
import { setCatalogue } from './data/metrics';
import type { Catalogue, Report } from './data/types';
import { Help, useKeys } from './help';
import { adjust, go, usePageState } from './state';
import { CompareView } from './views/compare/compare';
import { KernelView } from './views/kernel/kernel';
import { SourceView } from './views/source/source';
import { SummaryView } from './views/summary/summary';
import { SystemView } from './views/system';
import { TimelineView } from './views/timeline/timeline';

const views = [
  { id: 'summary', title: 'Summary', View: SummaryView },
  { id: 'timeline', title: 'Timeline', View: TimelineView },
  { id: 'kernel', title: 'Kernel', View: KernelView },
  { id: 'source', title: 'Source', View: SourceView },
  { id: 'compare', title: 'Compare', View: CompareView },
  { id: 'system', title: 'System', View: SystemView },
] as const;

const darkPreference = matchMedia('(prefers-color-scheme: dark)');

/** Applies the chosen theme, or else the editor's or the system's. Returns a function that switches to the other. */
function useTheme(): () => void {
  const [prefersDark, setPrefersDark] = useState(darkPreference.matches);
  darkPreference.onchange = (event) => setPrefersDark(event.matches);
  const { theme } = usePageState();
  const isDark = theme ? theme === 'dark' : (isEditorDark ?? prefersDark);
  // Before the views are drawn, since the timeline reads its colours from the styles.
  document.documentElement.dataset.theme = isDark ? 'dark' : 'light';
  return () => adjust({ theme: isDark ? 'light' : 'dark' });
}

function Logo() {
  return (
    <span class="logo">
      <svg viewBox="0 0 24 24" aria-hidden="true">
        <circle cx="10.5" cy="10.5" r="8.5" />
        <path d="M17 17l5 5M7 13v-3M10.5 14V7M14 13v-4" />
      </svg>
      warpglass
    </span>
  );
}

function Guarded({ view, report }: { view: (typeof views)[number]; report: Report }) {
  const error = useErrorBoundary()[0] as Error | undefined;
  return error ? <Failure error={error} /> : <view.View report={report} />;
}

export function App() {
  const state = usePageState();
  const view = views.find(({ id }) => id === state.view) ?? views[0];
  const report = useResource<Report>('0/report');
  const catalogue = useResource<Catalogue>('0/catalogue');
  const help = useRef<HTMLDialogElement>(null);
  const switchTheme = useTheme();
  useMemo(() => setCatalogue(catalogue.data ?? []), [catalogue.data]);
  useEffect(() => {
    if (report.data) document.title = `${report.data.name} · ${view.title} · warpglass`;
  }, [report.data, view]);

  useKeys([
    ...views.map(({ id }, index): [string[], () => void] => [[String(index + 1)], () => go({ view: id })]),
    [['t'], switchTheme],
    [['?'], () => help.current?.showModal()],
    [['/'], () => document.querySelector<HTMLElement>('input[type=search]')?.focus()],
  ]);

  return (
    <>
      <header class="top">
        <Logo />
        <nav aria-label="Views">
          {views.map(({ id, title }) => (
            <Link key={id} to={{ view: id }} aria-current={id === view.id ? 'page' : undefined}>
              {title}
            </Link>
          ))}
        </nav>
        <span class="report-name">{report.data?.name}</span>
        <OriginLegend />
        <button class="icon" aria-label="Switch theme" onClick={switchTheme}>
          <svg viewBox="0 0 16 16" aria-hidden="true">
            <circle cx="8" cy="8" r="6.3" fill="none" stroke="currentColor" stroke-width="1.4" />
            <path d="M8 2a6 6 0 010 12z" fill="currentColor" />
          </svg>
        </button>
        <button class="icon" aria-label="Keyboard shortcuts" onClick={() => help.current?.showModal()}>
          ?
        </button>
      </header>
      {!!lacks?.length && (
        <p class="banner" role="note">
          This file leaves out {new Intl.ListFormat('en-GB').format(lacks)}. <code>warpglass view</code> shows the whole
          report.
        </p>
      )}
      <main class={view.id}>
        <When loaded={{ data: catalogue.data && report.data, error: report.error ?? catalogue.error }}>
          {(data) => <Guarded key={view.id} view={view} report={data} />}
        </When>
      </main>
      <Help dialog={help} />
    </>
  );
}
