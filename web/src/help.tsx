import type { RefObject } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { Facts } from './components/basics';

const shortcuts: Record<string, [string, string][]> = {
  Everywhere: [
    ['1 … 6', 'Go to a view'],
    ['/', 'Search'],
    ['Esc', 'Leave a field'],
    ['t', 'Switch theme'],
    ['?', 'Show this'],
  ],
  Timeline: [
    ['w s', 'Zoom in and out, as the wheel does'],
    ['a d', 'Pan, as dragging with Shift does'],
    ['n p', 'Next or previous event that matches the search'],
    ['m', 'Select the event’s time, or what is in sight'],
    ['f', 'Zoom to the selected event or time'],
    ['0', 'Show all'],
    ['Esc', 'Select nothing'],
  ],
  Source: [
    ['↑ ↓', 'Select a line or an instruction'],
    ['n p', 'Next or previous hot spot'],
    ['g', 'Go to a line'],
  ],
};

/** Whether a key is meant for a field or for the browser, and so is no shortcut. */
function isTyping(event: KeyboardEvent): boolean {
  const isInField =
    event.target instanceof Element && event.target.matches('input:not([type=checkbox]), select, dialog *');
  return isInField || event.ctrlKey || event.metaKey || event.altKey;
}

/** Gives keys their actions, while the caller is shown. */
export function useKeys(actions: [keys: string[], action: () => unknown][]): void {
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      const action = isTyping(event) ? undefined : actions.find(([keys]) => keys.includes(event.key))?.[1];
      if (!action) return;
      event.preventDefault();
      action();
    };
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  });
}

/** Esc leaves a field with its text as it is, and closes a menu, as a click elsewhere does. */
export function installEscape(): void {
  const closeMenus = (except: EventTarget | null) => {
    for (const menu of document.querySelectorAll<HTMLDetailsElement>('.menu[open]'))
      menu.open = except instanceof Node && menu.contains(except);
  };
  addEventListener('pointerdown', ({ target }) => closeMenus(target));
  addEventListener('keydown', (event) => {
    if (event.key !== 'Escape') return;
    closeMenus(null);
    if (!(event.target instanceof HTMLInputElement)) return;
    event.preventDefault();
    event.target.blur();
  });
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
