// The names of the rows in sight, with the buttons that fold and pin them.
import { adjust, currentState, listIn } from '../../state';
import type { Row } from './rows';
import { gutter, headerHeight, rowsInSight, type Scene, yOf } from './scene';

const meanings = {
  busy: 'The share of the time in which a kernel or a copy of this process runs.',
  overlapped: 'A collective runs, and so does another kernel.',
  exposed: 'A collective runs, and no other kernel.',
};

function toggleFold({ key, isFolded }: NonNullable<Row['fold']>): void {
  const others = listIn(currentState().fold).filter((item) => item !== key && item !== `!${key}`);
  adjust({ fold: [...others, isFolded ? `!${key}` : key].join() });
}

function togglePin(id: string): void {
  const pins = listIn(currentState().pin);
  adjust({ pin: (pins.includes(id) ? pins.filter((pin) => pin !== id) : [...pins, id]).join() });
}

function RowLabel({ row, top }: { row: Row; top: number }) {
  const { label, detail, track, fold, isPinned, height } = row;
  const name = `${label} ${detail}`.trim();
  const note = track?.state ? meanings[track.state] : track?.thread_name && `Thread ${track.owner}`;
  return (
    <div
      class={`row-label ${track ? '' : 'heading'} ${isPinned ? 'pinned' : ''}`}
      style={{ top, height, width: track ? gutter - 1 : undefined }}
    >
      {fold && (
        <button
          aria-label={`Fold ${name}`}
          aria-expanded={!fold.isFolded}
          class="fold"
          onClick={() => toggleFold(fold)}
        >
          <svg viewBox="0 0 16 16" aria-hidden="true">
            <path d="M4 6l4 4 4-4" />
          </svg>
        </button>
      )}
      <span data-tip={track && (detail || note) && [name, note || []].flat().join('\n')}>
        {label} <span class="faint">{detail}</span>
      </span>
      {track?.lane === 0 && (
        <button
          aria-label={`Pin ${name}`}
          aria-pressed={isPinned}
          class="pin"
          onClick={() => togglePin(String(track.id))}
        >
          <svg viewBox="0 0 16 16" aria-hidden="true">
            <path d="M6 2.5h4v4.5l2 2.5H4l2-2.5zM8 9.5V14" />
          </svg>
        </button>
      )}
    </div>
  );
}

export function RowLabels({ scene }: { scene: Scene }) {
  return (
    <div class="row-labels" style={{ top: headerHeight }}>
      {rowsInSight(scene).map((row) => (
        <RowLabel key={row.track?.id ?? row.fold?.key} row={row} top={yOf(scene, row) - headerHeight} />
      ))}
    </div>
  );
}
