-- Fills the summary tables that event_summaries.cpp has not. total() is used because sum() fails on overflow.

CREATE INDEX evidence_by_topic ON evidence (topic);
CREATE INDEX launch_group_by_kernel ON launch_group (kernel);
CREATE INDEX launch_by_kernel ON launch (kernel, process);

INSERT INTO activity_summary
SELECT 'transfer', coalesce(direction, 'unknown'), count(*), total(end_ns - start_ns), max(end_ns - start_ns),
       total(bytes)
FROM transfer GROUP BY direction;

INSERT INTO activity_summary
SELECT 'nvtx_range', coalesce(text, ''), ranges, total_ns, longest_ns, NULL
FROM (SELECT name, count(*) AS ranges, total(end_ns - start_ns) AS total_ns, max(end_ns - start_ns) AS longest_ns
      FROM nvtx_range GROUP BY name)
LEFT JOIN string ON string.id = name;

INSERT INTO activity_summary
SELECT 'unified_memory', coalesce(event, 'unknown'), count(*), total(end_ns - start_ns), max(end_ns - start_ns),
       total(amount)
FROM unified_memory GROUP BY event;

-- What a profiler's printed summary gave only as totals joins the rest.
CREATE TEMP TABLE given_total AS
SELECT max(iif(name = 'kind', value, NULL)) AS kind, max(iif(name = 'name', value, NULL)) AS name,
       total(iif(name = 'count', value, 0)) AS count, total(iif(name = 'total_ns', value, 0)) AS total_ns,
       total(iif(name = 'longest_ns', value, 0)) AS longest_ns, NULL AS amount
FROM evidence JOIN evidence_fact ON evidence_fact.evidence = id WHERE topic = 'activity-total' GROUP BY id;
INSERT INTO given_total SELECT * FROM activity_summary WHERE (kind, name) IN (SELECT kind, name FROM given_total);
DELETE FROM activity_summary WHERE (kind, name) IN (SELECT kind, name FROM given_total);
INSERT INTO activity_summary
SELECT kind, name, total(count), total(total_ns), max(longest_ns), iif(count(amount) = count(*), total(amount), NULL)
FROM given_total WHERE kind NOT NULL AND name NOT NULL GROUP BY kind, name;

CREATE INDEX activity_by_time ON activity_summary (kind, total_ns DESC);

INSERT INTO failure_summary
SELECT process, text, api, result, count(*), min(start_ns) FROM api_call JOIN string ON string.id = name
WHERE result != 0 AND NOT nested GROUP BY process, name, api, result;

INSERT INTO memory_summary
SELECT process, device, memory, total(bytes > 0), max(0, max(in_use))
FROM (SELECT *, total(bytes) OVER (PARTITION BY process, device, memory ORDER BY time_ns, id) AS in_use
      FROM (SELECT id, process, device, time_ns, bytes, iif(memory = 'array', 'device', memory) AS memory
            FROM allocation WHERE memory IS NOT NULL))
GROUP BY process, device, memory;
