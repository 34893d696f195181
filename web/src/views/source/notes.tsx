// What is shown below a line or an instruction: bugs, and then advice.
import type { ComponentChildren } from 'preact';
import { BugNote } from '../../components/bugs';
import type { BugPlace } from '../../data/cause_types';
import type { Advice, CodeFile, Launch } from '../../data/types';
import { capitalised, speedupText } from '../../format';
import { rowOf } from './choice';
import type { Note } from './code_list';

const adviceHeight = 88;
const bugHeight = 148;
const otherPlaceHeight = 50;

function AdviceNote({ advice }: { advice: Advice }) {
  return (
    <div role="note">
      <p>
        <b class={`figure ${advice.origin}`}>{capitalised(advice.message)}</b>{' '}
        <span class="tag">up to {speedupText(advice.speedup_at_most.value)}</span>
      </p>
      <p>{advice.fix}</p>
    </div>
  );
}

export function notesFor(launch: Launch, file: CodeFile | undefined) {
  const lineNotes: Note[] = [];
  const instructionNotes: Note[] = [];
  const add = (at: Advice | BugPlace, height: number, content: ComponentChildren) => {
    const row = !at.line ? at.instruction_index : file && at.file_id === file.id ? rowOf(file, at.line) : undefined;
    if (row !== undefined && row >= 0) (at.line ? lineNotes : instructionNotes).push({ row, height, content });
  };
  for (const bug of launch.bugs) {
    bug.places?.forEach((place, index, places) => {
      const isRepeat = index > 0 && place.line && place.line === places[0]?.line && place.file === places[0].file;
      if (!isRepeat) add(place, index === 0 ? bugHeight : otherPlaceHeight, <BugNote bug={bug} place={place} />);
    });
  }
  for (const advice of launch.advice) add(advice, adviceHeight, <AdviceNote advice={advice} />);
  return { lineNotes, instructionNotes };
}
