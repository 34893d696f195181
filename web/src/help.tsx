import type { RefObject } from 'preact';
import { Facts } from './components/basics';

const shortcuts: Record<string, [string, string][]> = {
  Everywhere: [
    ['1 … 6', 'Go to a view'],
    ['/', 'Search'],
    ['t', 'Switch theme'],
    ['?', 'Show this'],
  ],
  Timeline: [
    ['w s', 'Zoom in and out, as the wheel does'],
    ['a d', 'Pan, as dragging does'],
    ['n p', 'Next or previous event that matches the search'],
    ['f', 'Zoom to the selected event'],
    ['0', 'Show all'],
    ['Esc', 'Select nothing'],
  ],
  Source: [
    ['↑ ↓', 'Select a line or an instruction'],
    ['n p', 'Next or previous hot spot'],
  ],
};

/** Whether a key is meant for a field or for the browser, and so is no shortcut. */
export function isTyping(event: KeyboardEvent): boolean {
  const isInField = event.target instanceof Element && event.target.matches('input, select, dialog *');
  return isInField || event.ctrlKey || event.metaKey || event.altKey;
}

export function Help({ dialog }: { dialog: RefObject<HTMLDialogElement> }) {
  return (
    <dialog ref={dialog} class="card" aria-label="Keyboard shortcuts">
      {Object.entries(shortcuts).map(([title, keys]) => (
        <section key={title}>
          <h3>{title}</h3>
          <Facts items={keys.map(([key, action]) => [action, <kbd>{key}</kbd>])} />
        </section>
      ))}
      <button onClick={() => dialog.current?.close()}>Close</button>
    </dialog>
  );
}
