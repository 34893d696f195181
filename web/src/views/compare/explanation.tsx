// Why the time changed: the work and resources that moved, and the advice that came and went.
import { Card } from '../../components/basics';
import { Change, Figure } from '../../components/figure';
import type { Explanation, LaunchPair } from '../../data/diff_types';
import { useResource } from '../../data/hooks';
import { explanation, fullLabel } from '../../data/metrics';
import { capitalised } from '../../format';

function AdviceList({ title, advice }: { title: string; advice: Explanation['fixed'] }) {
  if (advice.length === 0) return null;
  return (
    <>
      <h3>{title}</h3>
      {advice.map(({ id, message }) => (
        <p key={id}>
          <span class="tag">{id}</span> {capitalised(message)}
        </p>
      ))}
    </>
  );
}

export function WhatChanged({ pair, baseReport }: { pair: LaunchPair; baseReport: number }) {
  const key = `0/explanation/${pair.b.launch}/${baseReport}/${pair.a.launch}`;
  const { reasons = [], fixed = [], arisen = [] } = useResource<Explanation>(key).data ?? {};
  if (reasons.length + fixed.length + arisen.length === 0) return null;
  return (
    <Card title="What changed" wide>
      <div class="figure-groups changes">
        {reasons.length > 0 && (
          <section>
            <h3>Work and resources, the largest change first</h3>
            <dl class="facts">
              {reasons.map(({ name, unit, a, b, total }) => (
                <div key={name} data-tip={explanation(name)} tabIndex={0}>
                  <dt>{capitalised(fullLabel(name)) + (total ? ', in all' : '')}</dt>
                  <dd>
                    <Figure of={a} unit={unit} /> → <Figure of={b} unit={unit} />
                    <span class="change-slot">
                      <Change now={b} base={a} unit={unit} />
                    </span>
                  </dd>
                </div>
              ))}
            </dl>
          </section>
        )}
        {fixed.length + arisen.length > 0 && (
          <section>
            <AdviceList title="Advice that no longer applies" advice={fixed} />
            <AdviceList title="New advice" advice={arisen} />
          </section>
        )}
      </div>
    </Card>
  );
}
