import type { Advice } from '../data/types';
import { capitalised, fileName, speedupText } from '../format';
import { type Changes, toLaunch } from '../state';
import { Link } from './basics';
import { Highlighted } from './highlight';
import { Figure } from './figure';

function toSource({ launch, place }: Advice): Changes {
  return { ...toLaunch(launch), view: 'source', file: place?.file, line: place?.line };
}

export function AdviceItem({ advice }: { advice: Advice }) {
  const { place, launch, saving } = advice;
  const quotation = place?.text.trim() || advice.instruction;
  return (
    <li class="advice">
      <div
        class="gain"
        data-tip={`Estimated\nThe most that mending this could speed up ${launch ? 'the kernel' : 'the program'}.`}
      >
        <span>up to</span>
        <strong class="figure estimated">{speedupText(advice.speedup)}</strong>
        {saving !== undefined && (
          <span>
            saves <Figure of={{ value: saving, origin: 'estimated' }} unit="ns" />
          </span>
        )}
      </div>
      <div>
        <p class="where">
          {launch ? <Link to={{ ...toLaunch(launch), view: 'kernel' }}>{advice.kernel}</Link> : <b>Whole program</b>}
          {place && <Link to={toSource(advice)}>{`${fileName(place.path)}:${place.line}`}</Link>}
          <span class="tag">{advice.id}</span>
        </p>
        <p class="message">
          <span class={`figure ${advice.origin}`}>{capitalised(advice.message)}</span>
        </p>
        {quotation && (
          <Link class="quotation" to={toSource(advice)}>
            <Highlighted text={quotation} />
          </Link>
        )}
        <p class="fix">{advice.fix}</p>
      </div>
    </li>
  );
}
