// One tooltip for the page. An element's data-tip holds up to three lines: a title, a sentence and a technical name.

const tooltip = Object.assign(document.createElement('div'), { className: 'tooltip', role: 'tooltip', hidden: true });
const margin = 14;

export function showTip(text: string, x: number, y: number): void {
  tooltip.replaceChildren(
    ...text.split('\n').map((line) => Object.assign(document.createElement('p'), { textContent: line })),
  );
  tooltip.hidden = false;
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const left = Math.max(0, Math.min(x + margin, document.documentElement.clientWidth - width - margin));
  const top = y + height + 2 * margin > innerHeight ? y - height - margin : y + margin;
  tooltip.style.translate = `${left}px ${top}px`;
}

export function hideTip(): void {
  tooltip.hidden = true;
}

export function installTooltip(): void {
  document.body.append(tooltip);
  const explain = (event: PointerEvent | FocusEvent) => {
    const subject = event.target instanceof Element ? event.target.closest('[data-tip]') : null;
    const text = subject?.getAttribute('data-tip');
    if (!subject || !text) {
      hideTip();
    } else if (event instanceof PointerEvent) {
      showTip(text, event.clientX, event.clientY);
    } else if (subject.matches(':focus-visible')) {
      const { left, bottom } = subject.getBoundingClientRect();
      showTip(text, left, bottom - margin / 2);
    }
  };
  addEventListener('pointerover', explain);
  addEventListener('focusin', explain);
  for (const type of ['pointerdown', 'keydown', 'wheel']) addEventListener(type, hideTip, { passive: true });
}
