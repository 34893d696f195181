import { useState } from 'preact/hooks';
import { Card } from '../../components/basics';
import type { Frame } from '../../data/stack_types';
import type { Launch } from '../../data/types';
import { fileName } from '../../format';

/** The program's own frames, and on request those of its libraries. */
export function Frames({ frames }: { frames: Frame[] }) {
  const [showsAll, setShowsAll] = useState(false);
  const own = frames.filter(({ is_own }) => is_own);
  const shown = showsAll || own.length === 0 ? frames : own;
  return (
    <div>
      <ol class="call-stack">
        {shown.map((frame, index) => (
          <li key={index} class={frame.is_own ? undefined : 'faint'}>
            <b>{frame.function}</b> {frame.line ? `${frame.file ?? ''}:${frame.line}` : fileName(frame.binary ?? '')}
            {frame.source && <code>{frame.source}</code>}
          </li>
        ))}
      </ol>
      {own.length > 0 && own.length < frames.length && (
        <button aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? 'Hide' : 'Show'} the calls in libraries
        </button>
      )}
    </div>
  );
}

export function CallStack({ launch: { frames } }: { launch: Launch }) {
  if (!frames?.length) return null;
  return (
    <Card title="Launched from" wide summary="The innermost call comes first.">
      <Frames frames={frames} />
    </Card>
  );
}
