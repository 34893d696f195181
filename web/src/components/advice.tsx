import { openInEditor } from '../data/editor';
import type { Advice } from '../data/types';
import { capitalised, fileName, speedupText } from '../format';
import { type Changes, toLaunch } from '../state';
import { Link } from './basics';
import { Highlighted } from './highlight';
import { Figure } from './figure';

function toSource({ id, launch, file_id, line }: Advice): Changes {
  // The line that launched a framework's kernel is in its call stack, and not in its source.
  if (file_id === 0) return { ...toLaunch(launch), view: 'kernel' };
  return { ...toLaunch(launch), view: 'source', file: file_id, line, advice: id };
}

export function AdviceItem({ advice }: { advice: Advice }) {
  const { file, line, launch, saving_at_most: saving } = advice;
  const quotation = advice.source?.trim() || advice.instruction;
  const open = () => openInEditor(file, line);
  return (
    <li class="advice">
      <div
        class="gain"
        data-tip={`Estimated\nThe most that fixing this could speed up ${launch ? 'the kernel' : 'the program'}.`}
      >
        <span>up to</span>
        <strong class="figure estimated">{speedupText(advice.speedup_at_most.value)}</strong>
        {saving && (
          <span>
            saves <Figure of={saving} unit="ns" />
          </span>
        )}
      </div>
      <div>
        <p class="where">
          {launch ? <Link to={{ ...toLaunch(launch), view: 'kernel' }}>{advice.label}</Link> : <b>Whole program</b>}
          {file !== undefined && <Link to={toSource(advice)} onFollow={open}>{`${fileName(file)}:${line}`}</Link>}
          <span class="tag">{advice.id}</span>
        </p>
        <p class="message">
          <span class={`figure ${advice.origin}`}>{capitalised(advice.message)}</span>
        </p>
        {quotation && (
          <Link class="quotation" to={toSource(advice)} onFollow={open}>
            <Highlighted text={quotation} />
          </Link>
        )}
        <p class="fix">{advice.fix}</p>
      </div>
    </li>
  );
}
