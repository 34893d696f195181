-- Fills the summary tables, once all events are in. total() is used because sum() fails on overflow.

CREATE INDEX evidence_by_topic ON evidence (topic);

CREATE TEMP TABLE counted (launch INTEGER PRIMARY KEY, metrics INTEGER);
INSERT INTO counted SELECT launch, count(*) FROM launch_metric GROUP BY launch;
CREATE TEMP TABLE detailed (launch INTEGER PRIMARY KEY, metrics INTEGER);
INSERT INTO detailed SELECT launch, count(DISTINCT metric) FROM instruction_metric GROUP BY launch;
INSERT OR IGNORE INTO detailed SELECT launch, metrics FROM packed_counts;

-- best(id, rank...) is the id with the highest rank, and the lowest among equals.
INSERT INTO launch_group
SELECT NULL, kernel, count(*), count(timing), count(duration_ns), total(timing = 'replayed'),
       total(timing = 'estimated'), total(duration_ns), min(duration_ns), max(duration_ns), min(id),
       best(iif(counted.metrics, id, NULL), counted.metrics, duration_ns),
       best(iif(detailed.metrics, id, NULL), detailed.metrics, duration_ns)
FROM launch LEFT JOIN counted ON counted.launch = coalesce(same_metrics_as, id)
LEFT JOIN detailed ON detailed.launch = coalesce(same_metrics_as, id)
GROUP BY kernel, grid_x, grid_y, grid_z, block_x, block_y, block_z;
CREATE INDEX launch_group_by_kernel ON launch_group (kernel);
CREATE INDEX launch_by_kernel ON launch (kernel, process);

INSERT INTO stack_summary
SELECT stack, kernel, count(*), count(timing), count(duration_ns), total(timing = 'replayed'),
       total(timing = 'estimated'), total(duration_ns), min(id)
FROM launch_stack CROSS JOIN launch ON id = launch_stack.launch GROUP BY stack, kernel;

INSERT INTO run_summary
SELECT run, kernel, count(*), total(duration_ns) FROM launch JOIN process ON process.id = process
GROUP BY run, kernel LIMIT iif((SELECT count(*) FROM run) > 1, -1, 0);

INSERT INTO activity_summary
SELECT 'api_call', text, calls, total_ns, longest_ns, NULL
FROM (SELECT name, count(*) AS calls, total(end_ns - start_ns) AS total_ns, max(end_ns - start_ns) AS longest_ns
      FROM api_call WHERE NOT nested GROUP BY name)
JOIN string ON string.id = name;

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

INSERT INTO process_summary
SELECT process, count(*), best(id, start_ns, id) FROM api_call WHERE NOT nested GROUP BY process;

INSERT INTO memory_summary
SELECT process, device, memory, total(bytes > 0), max(0, max(in_use))
FROM (SELECT *, total(bytes) OVER (PARTITION BY process, device, memory ORDER BY time_ns, id) AS in_use
      FROM (SELECT id, process, device, time_ns, bytes, iif(memory = 'array', 'device', memory) AS memory
            FROM allocation WHERE memory IS NOT NULL))
GROUP BY process, device, memory;
