import { AdviceItem } from '../../components/advice';
import { Card, Command, Link, Stat, When } from '../../components/basics';
import { BugPlaces } from '../../components/bugs';
import { Figure } from '../../components/figure';
import { Pager } from '../../components/table';
import { useResource } from '../../data/hooks';
import type { Cause } from '../../data/cause_types';
import type { EventOutline, Ranks } from '../../data/timeline_types';
import type { Findings, Kernel, Launch, Page, Report } from '../../data/types';
import { capitalised, counted, withCommas } from '../../format';
import { toLaunch, usePageNumber } from '../../state';
import { LaunchCommand } from '../kernel/launch_header';
import { keyText, toEvent } from '../timeline/navigation';
import { RankTable } from '../timeline/ranks';
import { Activities } from './activities';
import { KernelTable, shareOf } from './kernel_table';

const findingsInPage = 3;
const bugsInPage = 3;

function RejectionLink() {
  const [first, second] = useResource<EventOutline[]>('0/rejections').data ?? [];
  return first ? (
    <Link to={toEvent(keyText(first))}>Show {second ? 'the first such' : 'the'} call on the timeline</Link>
  ) : null;
}

function Collectives({ report }: { report: Report }) {
  const { data } = useResource<Ranks>('0/ranks');
  if (!data?.total) return null;
  return (
    <Card
      title="Collectives"
      wide
      summary={data.verdict}
      tools={<Link to={{ view: 'timeline', panel: 'ranks' }}>The longest waits</Link>}
    >
      <RankTable ranks={data} origin={report.time_origin} />
    </Card>
  );
}

function CauseNotice({ cause }: { cause: Cause }) {
  const { fix, command = '' } = cause;
  return (
    <section
      class={cause.places ? 'notice severe bug' : cause.is_severe ? 'notice severe' : 'notice'}
      aria-label={`Cause: ${cause.id}`}
    >
      <p>
        <span class="tag">{cause.id}</span> <b>{cause.message}</b> {cause.id === 'launch-rejected' && <RejectionLink />}
      </p>
      {cause.places && <BugPlaces places={cause.places} />}
      <p>{fix.endsWith(command) ? fix.slice(0, fix.length - command.length) : fix}</p>
      {command && <Command text={command} />}
    </section>
  );
}

function Causes({ report }: { report: Report }) {
  const [page, setPage] = usePageNumber('bugs');
  const bugs = report.causes.filter((cause) => cause.places);
  const shown = bugs.slice(page * bugsInPage, (page + 1) * bugsInPage);
  const leftOut = report.cause_count - report.causes.length;
  return (
    <>
      {report.causes.map(
        (cause, index) => (!cause.places || shown.includes(cause)) && <CauseNotice key={index} cause={cause} />,
      )}
      {bugs.length > bugsInPage && (
        <div class="bug-pager">
          <b>{counted(bugs.length, 'bug')}</b>
          {leftOut > 0 && <span class="faint">The report’s JSON has {withCommas(leftOut)} more.</span>}
          <Pager page={page} size={bugsInPage} total={bugs.length} onPage={setPage} />
        </div>
      )}
    </>
  );
}

const provenance = ({ backend, source, tool }: Report) =>
  capitalised(source) + (backend === 'import' && tool ? ` by ${tool}` : '');

const longestOwn = (kernels: Page<Kernel>) => kernels.rows.find((kernel) => !kernel.library_call);

function KernelLink({ kernel }: { kernel: Kernel }) {
  return <Link to={{ ...toLaunch(kernel.launch), view: 'kernel' }}>{kernel.label}</Link>;
}

function Headline({ report, kernels }: { report: Report; kernels: Page<Kernel> }) {
  const top = kernels.rows[0];
  if (!top) return <h1>No kernel was profiled.</h1>;
  const share = shareOf(top, report);
  const own = longestOwn(kernels);
  return (
    <h1>
      <KernelLink kernel={top} />
      {top.library_call && ', a library call,'}{' '}
      {kernels.total === 1 ? (
        'is the only kernel'
      ) : share ? (
        <>
          takes <Figure of={share} unit="percent" /> of kernel time
        </>
      ) : (
        'has no time in this report'
      )}
      {top.verdict && (
        <>
          , and is limited by <em>{top.verdict.limit}</em>
        </>
      )}
      .
      {own !== top && own?.verdict && (
        <>
          {' '}
          <KernelLink kernel={own} /> is limited by <em>{own.verdict.limit}</em>.
        </>
      )}
    </h1>
  );
}

function Verdict({ report, kernels }: { report: Report; kernels: Page<Kernel> }) {
  const { span, kernels_or_copies: busy } = report.gpu_time;
  const origin = report.time_origin;
  return (
    <section class="verdict" aria-label="Verdict">
      <p class="eyebrow">
        {report.launches > 0 && <span>{provenance(report)}</span>}
        {report.command && <code>{report.command}</code>}
        {!!report.exit_status && <span class="tag severe">exit status {report.exit_status}</span>}
        {!report.complete && <span class="tag severe">incomplete</span>}
      </p>
      <Headline report={report} kernels={kernels} />
      {report.simulated_counts && <p class="faint">{report.simulated_counts}</p>}
      {report.launches > 0 && (
        <div class="stats">
          <Stat label="Kernel time">
            <Figure of={report.kernel_time} unit="ns" />
          </Stat>
          <Stat label="Launches">{withCommas(report.launches)}</Stat>
          <Stat label="Kernels">{withCommas(kernels.total)}</Stat>
          {report.copy_time > 0 && (
            <Stat label="Copy time" tip={'Copy time\nOf all copies and memsets, added up, as in their table below.'}>
              <Figure of={{ value: report.copy_time, origin }} unit="ns" />
            </Stat>
          )}
          {!!span && busy !== undefined && (
            <Stat
              label="GPU busy"
              tip={
                'GPU busy\nThe share of the time from its first work to its last in which a kernel, or a copy to or from the host, ran. Start-up is left out.'
              }
            >
              <Figure of={{ value: (100 * busy) / span, origin }} unit="percent" />{' '}
              <small>
                <Link to={{ view: 'timeline', panel: 'gaps' }}>The longest gaps</Link>
              </small>
            </Stat>
          )}
        </div>
      )}
      {report.checks && <p class="faint checks">{report.checks}</p>}
    </section>
  );
}

function NoFindings({ findings, top }: { findings: Findings; top: Kernel | undefined }) {
  const hasCauses = useResource<Report>('0/report').data?.causes.length !== 0;
  const launch = useResource<Launch>(findings.is_well_known || !top ? undefined : `0/launch/${top.launch}`);
  if (!top) return <p>These are all library calls, which have an estimated time and no counters.</p>;
  if (findings.is_well_known)
    return <p>{hasCauses || findings.note ? 'No advice on the kernels.' : 'Nothing to fix.'}</p>;
  return (
    <>
      <p>Advice on kernels takes more counters than this report has. To collect them for the longest:</p>
      {launch.data && <LaunchCommand launch={launch.data} />}
    </>
  );
}

function RankedAdvice({ top }: { top: Kernel | undefined }) {
  const [page, setPage] = usePageNumber('findings');
  const findings = useResource<Findings>('0/advice');
  const { total = 0, rows = [], note } = findings.data ?? {};
  const count =
    total > rows.length ? `The first ${rows.length} of ${withCommas(total)} findings` : counted(total, 'finding');
  return (
    <Card title="Advice" wide summary={total > 1 && `${count}, by the time that each could save.`}>
      <When loaded={findings}>{(data) => total === 0 && <NoFindings findings={data} top={top} />}</When>
      <ol class="advice-list">
        {rows.slice(page * findingsInPage, (page + 1) * findingsInPage).map((advice, index) => (
          <AdviceItem key={index} advice={advice} />
        ))}
      </ol>
      <Pager page={page} size={findingsInPage} total={rows.length} onPage={setPage} />
      {note && <p class="faint">{note}</p>}
    </Card>
  );
}

export function SummaryView({ report }: { report: Report }) {
  return (
    <When loaded={useResource<Page<Kernel>>('0/kernels/0')}>
      {(kernels) => (
        <>
          <Causes report={report} />
          <Verdict report={report} kernels={kernels} />
          <div class="cards">
            {kernels.total > 0 && <RankedAdvice top={longestOwn(kernels)} />}
            {kernels.total > 0 && <KernelTable report={report} />}
            {report.has_collectives && <Collectives report={report} />}
            <Activities />
          </div>
        </>
      )}
    </When>
  );
}
