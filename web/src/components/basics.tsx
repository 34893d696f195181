import type { ComponentChildren, HTMLAttributes } from 'preact';
import { useState } from 'preact/hooks';
import type { Loading } from '../data/hooks';
import { capitalised } from '../format';
import { addressOf, type Changes, go } from '../state';

type LinkProps = { to: Changes; onFollow?: () => void } & HTMLAttributes<HTMLAnchorElement>;

export function Link({ to, onFollow, ...attributes }: LinkProps) {
  const follow = (event: MouseEvent) => {
    event.stopPropagation();
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(to);
    onFollow?.();
  };
  return <a href={addressOf(to)} onClick={follow} {...attributes} />;
}

interface CardProps {
  title: string;
  summary?: ComponentChildren;
  tools?: ComponentChildren;
  wide?: boolean;
  children: ComponentChildren;
}

export function Card({ title, summary, tools, wide, children }: CardProps) {
  return (
    <section class={wide ? 'card wide' : 'card'} aria-label={title}>
      <header>
        <div>
          <h2>{title}</h2>
          {summary && <p class="summary">{summary}</p>}
        </div>
        {tools && <div class="tools">{tools}</div>}
      </header>
      {children}
    </section>
  );
}

/** In place of a card that has nothing to show. Its neighbour takes the whole row. */
export function Absent({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section class="card wide absent" aria-label={title}>
      <h2>{title}</h2>
      <p class="faint">{children}</p>
    </section>
  );
}

export function Empty({ children }: { children: ComponentChildren }) {
  return <div class="empty">{children}</div>;
}

export function Failure({ error }: { error: Error }) {
  return (
    <div class="empty" role="alert">
      {capitalised(error.message)}
    </div>
  );
}

export function When<Data>({
  loaded,
  children,
}: {
  loaded: Loading<Data>;
  children: (data: Data) => ComponentChildren;
}) {
  if (loaded.error) return <Failure error={loaded.error} />;
  if (loaded.data !== undefined) return <>{children(loaded.data)}</>;
  return (
    <div class="empty loading" aria-busy="true">
      Loading…
    </div>
  );
}

/** A command to paste into a shell. */
export function Command({ text }: { text: string }) {
  const [copied, setCopied] = useState('');
  return (
    <div class="command">
      <code>{text}</code>
      {isSecureContext && (
        <button onClick={() => void navigator.clipboard.writeText(text).then(() => setCopied(text))}>
          {copied === text ? 'Copied' : 'Copy'}
        </button>
      )}
    </div>
  );
}

interface SearchProps {
  label: string;
  text: string | undefined;
  onChange: (text: string) => void;
  /** To the next match, or the previous. */
  onStep?: (forward: boolean) => void;
  status?: string;
}

export function Search({ label, text = '', onChange, onStep, status }: SearchProps) {
  return (
    <>
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        value={text}
        spellcheck={false}
        onInput={(event) => onChange(event.currentTarget.value)}
        onKeyDown={(event) => event.key === 'Enter' && onStep?.(!event.shiftKey)}
      />
      {onStep && (
        <>
          <span class="segments">
            <button aria-label="Previous match" onClick={() => onStep(false)}>
              ‹
            </button>
            <button aria-label="Next match" onClick={() => onStep(true)}>
              ›
            </button>
          </span>
          <span role="status" class="faint">
            {status}
          </span>
        </>
      )}
    </>
  );
}

/** Names and values. Those with no value are left out. */
export function Facts({ items }: { items: [string, ComponentChildren][] }) {
  return (
    <dl class="facts">
      {items
        .filter(([, value]) => (value ?? '') !== '')
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

export function Stat({ label, tip, children }: { label: string; tip?: string; children: ComponentChildren }) {
  return (
    <div class="stat" data-tip={tip}>
      <span>{label}</span>
      <strong>{children}</strong>
    </div>
  );
}
