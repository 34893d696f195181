// The lists below the tracks. They are of the stretch that is selected, or else of the whole run.
import { Figure } from '../../components/figure';
import type { Track } from '../../data/timeline_types';
import type { Report } from '../../data/types';
import { adjust, usePageState } from '../../state';
import { EventTable, GapTable, type ListProps, TotalsTable } from './lists';
import { choosing, type Navigation } from './navigation';
import { RankWaits } from './ranks';
import type { Span } from './span';

const tabs = [
  { id: 'events', title: 'Events', List: EventTable },
  { id: 'totals', title: 'Totals', List: TotalsTable },
  { id: 'gaps', title: 'Gaps', List: GapTable },
  { id: 'ranks', title: 'Ranks', List: RankWaits },
];

const kinds = { all: 'All events', 0: 'Kernels', 1: 'Copies', 2: 'API calls', 3: 'Ranges', 4: 'Unified memory' };

interface Props {
  navigation: Navigation;
  chosen: Span | undefined;
  tracks: Track[];
  report: Report;
  search: string;
  /** The server answers one request at a time, so a list waits for the tracks. */
  isDrawn: boolean;
  onZoom: () => void;
}

export function Panel({ navigation, chosen, tracks, report, search, isDrawn, onZoom }: Props) {
  const state = usePageState();
  const shown = tabs.filter(({ id }) => id !== 'ranks' || report.has_collectives);
  const tab =
    state.panel === 'none' ? undefined : (shown.find(({ id }) => id === state.panel) ?? shown[chosen ? 1 : 0]);
  const kind = state.kind && state.kind in kinds ? state.kind : search || report.launches === 0 ? 'all' : '0';
  const props: ListProps = { navigation, chosen, tracks, kind, search, origin: report.time_origin };
  return (
    <section class="card panel" aria-label="Lists">
      <header>
        <span class="segments">
          {shown.map(({ id, title }) => (
            <button key={id} aria-pressed={id === tab?.id} onClick={() => adjust({ panel: id })}>
              {title}
            </button>
          ))}
        </span>
        {(tab?.id === 'events' || tab?.id === 'totals') && (
          <select aria-label="Kind of event" onChange={(event) => adjust({ kind: event.currentTarget.value })}>
            {Object.entries(kinds).map(([id, title]) => (
              <option key={id} value={id} selected={id === kind}>
                {title}
              </option>
            ))}
          </select>
        )}
        <span class="spacer" />
        {tab?.id === 'ranks' ? null : chosen ? (
          <span class="chosen">
            <span>
              <Figure of={{ value: chosen.to - chosen.from, origin: props.origin }} unit="ns" /> selected
            </span>
            <span class="segments">
              <button onClick={onZoom}>Zoom</button>
              <button onClick={() => adjust(choosing(undefined))}>Clear</button>
            </span>
          </span>
        ) : (
          <span class="faint hint">Whole run. Drag across the tracks to select a part.</span>
        )}
        {tab && (
          <button class="icon" aria-label="Hide the lists" onClick={() => adjust({ panel: 'none' })}>
            ×
          </button>
        )}
      </header>
      {tab && isDrawn && (
        <div class="list">
          <tab.List {...props} />
        </div>
      )}
    </section>
  );
}
