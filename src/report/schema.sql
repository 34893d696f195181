-- The report format, described in docs/report-format.md. Later releases must read every report that this one writes:
-- add tables, columns and indexes, but never rename or remove one, or change what it means.

CREATE TABLE run (
  id INTEGER PRIMARY KEY,
  backend TEXT,
  mode TEXT,
  tool TEXT,
  host TEXT,
  rank INTEGER,
  directory TEXT,
  program TEXT,
  command TEXT,
  start_ns INTEGER,
  end_ns INTEGER,
  exit_status INTEGER,
  signal TEXT
);

CREATE TABLE setting (
  run INTEGER NOT NULL REFERENCES run,
  name TEXT NOT NULL,
  value TEXT NOT NULL
);

CREATE TABLE process (
  id INTEGER PRIMARY KEY,
  run INTEGER NOT NULL REFERENCES run,
  pid INTEGER,
  parent_pid INTEGER,
  start_ns INTEGER,
  command TEXT
);

CREATE TABLE device (
  id INTEGER PRIMARY KEY,
  run INTEGER NOT NULL REFERENCES run,
  ordinal INTEGER,
  name TEXT,
  chip TEXT
);

CREATE TABLE device_attribute (
  device INTEGER NOT NULL REFERENCES device,
  name TEXT NOT NULL,
  value REAL NOT NULL,
  PRIMARY KEY (device, name)
) WITHOUT ROWID;

CREATE TABLE string (
  id INTEGER PRIMARY KEY,
  text TEXT NOT NULL UNIQUE
);

CREATE TABLE kernel (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  signature TEXT NOT NULL,
  mangled TEXT NOT NULL
);

CREATE TABLE launch (
  id INTEGER PRIMARY KEY,
  process INTEGER NOT NULL REFERENCES process,
  correlation INTEGER,
  node INTEGER,
  kernel INTEGER NOT NULL REFERENCES kernel,
  device INTEGER REFERENCES device,
  context INTEGER,
  stream INTEGER,
  graph INTEGER,
  start_ns INTEGER,
  end_ns INTEGER,
  duration_ns INTEGER,
  timing TEXT,
  grid_x INTEGER,
  grid_y INTEGER,
  grid_z INTEGER,
  block_x INTEGER,
  block_y INTEGER,
  block_z INTEGER,
  registers_per_thread INTEGER,
  static_shared_bytes INTEGER,
  dynamic_shared_bytes INTEGER,
  local_bytes_per_thread INTEGER,
  same_metrics_as INTEGER REFERENCES launch
);

-- Reports from before call stacks lack these four tables, and stack_summary.
CREATE TABLE frame (
  id INTEGER PRIMARY KEY,
  language TEXT NOT NULL,
  function TEXT,
  path TEXT,
  line INTEGER,
  source TEXT,
  binary TEXT
);

CREATE TABLE stack (
  id INTEGER PRIMARY KEY
);

CREATE TABLE stack_frame (
  stack INTEGER NOT NULL REFERENCES stack,
  depth INTEGER NOT NULL,
  frame INTEGER NOT NULL REFERENCES frame,
  PRIMARY KEY (stack, depth)
) WITHOUT ROWID;

CREATE TABLE launch_stack (
  launch INTEGER PRIMARY KEY REFERENCES launch,
  stack INTEGER NOT NULL REFERENCES stack
) WITHOUT ROWID;

CREATE TABLE metric (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  origin TEXT NOT NULL,
  unit TEXT
);

CREATE TABLE launch_metric (
  launch INTEGER NOT NULL REFERENCES launch,
  metric INTEGER NOT NULL REFERENCES metric,
  value REAL NOT NULL,
  PRIMARY KEY (launch, metric)
) WITHOUT ROWID;

CREATE TABLE source_file (
  id INTEGER PRIMARY KEY,
  path TEXT NOT NULL,
  content TEXT
);

CREATE TABLE instruction (
  id INTEGER PRIMARY KEY,
  function INTEGER REFERENCES string,
  position INTEGER NOT NULL,
  language TEXT NOT NULL,
  text TEXT,
  file INTEGER REFERENCES source_file,
  line INTEGER
);

CREATE TABLE instruction_metric (
  launch INTEGER NOT NULL REFERENCES launch,
  instruction INTEGER NOT NULL REFERENCES instruction,
  metric INTEGER NOT NULL REFERENCES metric,
  value REAL NOT NULL,
  PRIMARY KEY (launch, instruction, metric)
) WITHOUT ROWID;

-- For a launch that has counts for each instruction, but no rows above. instruction_counts.h describes the blob.
CREATE TABLE packed_counts (
  launch INTEGER PRIMARY KEY REFERENCES launch,
  base INTEGER REFERENCES launch,
  metrics INTEGER NOT NULL,
  counts BLOB NOT NULL
);

CREATE TABLE api_call (
  id INTEGER PRIMARY KEY,
  process INTEGER NOT NULL REFERENCES process,
  thread INTEGER,
  correlation INTEGER,
  start_ns INTEGER NOT NULL,
  end_ns INTEGER NOT NULL,
  name INTEGER NOT NULL REFERENCES string,
  api TEXT NOT NULL,
  result INTEGER,
  nested INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE transfer (
  id INTEGER PRIMARY KEY,
  process INTEGER NOT NULL REFERENCES process,
  correlation INTEGER,
  device INTEGER REFERENCES device,
  context INTEGER,
  stream INTEGER,
  start_ns INTEGER NOT NULL,
  end_ns INTEGER NOT NULL,
  bytes INTEGER NOT NULL,
  direction TEXT,
  source TEXT,
  destination TEXT
);

CREATE TABLE allocation (
  id INTEGER PRIMARY KEY,
  process INTEGER NOT NULL REFERENCES process,
  correlation INTEGER,
  device INTEGER REFERENCES device,
  time_ns INTEGER NOT NULL,
  address INTEGER,
  bytes INTEGER NOT NULL,
  memory TEXT
);

CREATE TABLE nvtx_range (
  id INTEGER PRIMARY KEY,
  process INTEGER NOT NULL REFERENCES process,
  thread INTEGER,
  start_ns INTEGER NOT NULL,
  end_ns INTEGER NOT NULL,
  name INTEGER REFERENCES string,
  domain INTEGER REFERENCES string
);

CREATE TABLE unified_memory (
  id INTEGER PRIMARY KEY,
  process INTEGER NOT NULL REFERENCES process,
  device INTEGER REFERENCES device,
  start_ns INTEGER NOT NULL,
  end_ns INTEGER NOT NULL,
  event TEXT,
  address INTEGER,
  amount INTEGER NOT NULL
);

CREATE TABLE evidence (
  id INTEGER PRIMARY KEY,
  run INTEGER NOT NULL REFERENCES run,
  process INTEGER REFERENCES process,
  time_ns INTEGER,
  topic TEXT NOT NULL
);

CREATE TABLE evidence_fact (
  evidence INTEGER NOT NULL REFERENCES evidence,
  name TEXT NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (evidence, name)
) WITHOUT ROWID;

CREATE TABLE tally (
  process INTEGER NOT NULL REFERENCES process,
  name TEXT NOT NULL,
  value INTEGER NOT NULL,
  PRIMARY KEY (process, name)
) WITHOUT ROWID;

-- Summaries, which are derived from the tables above so that a report of any size opens at once.

CREATE TABLE launch_group (
  id INTEGER PRIMARY KEY,
  kernel INTEGER NOT NULL REFERENCES kernel,
  launches INTEGER NOT NULL,
  completed INTEGER NOT NULL,
  timed INTEGER NOT NULL,
  replayed INTEGER NOT NULL,
  estimated INTEGER NOT NULL,
  total_ns INTEGER NOT NULL,
  shortest_ns INTEGER,
  longest_ns INTEGER,
  first_launch INTEGER NOT NULL REFERENCES launch,
  counted_launch INTEGER REFERENCES launch,
  detailed_launch INTEGER REFERENCES launch
);

CREATE TABLE stack_summary (
  stack INTEGER NOT NULL REFERENCES stack,
  kernel INTEGER NOT NULL REFERENCES kernel,
  launches INTEGER NOT NULL,
  completed INTEGER NOT NULL,
  timed INTEGER NOT NULL,
  replayed INTEGER NOT NULL,
  estimated INTEGER NOT NULL,
  total_ns INTEGER NOT NULL,
  first_launch INTEGER NOT NULL REFERENCES launch
);

-- Only in a report that joins several runs.
CREATE TABLE run_summary (
  run INTEGER NOT NULL REFERENCES run,
  kernel INTEGER NOT NULL REFERENCES kernel,
  launches INTEGER NOT NULL,
  total_ns INTEGER NOT NULL
);

CREATE TABLE activity_summary (
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  count INTEGER NOT NULL,
  total_ns INTEGER NOT NULL,
  longest_ns INTEGER NOT NULL,
  amount INTEGER
);

CREATE TABLE failure_summary (
  process INTEGER NOT NULL REFERENCES process,
  name TEXT NOT NULL,
  api TEXT NOT NULL,
  result INTEGER NOT NULL,
  count INTEGER NOT NULL,
  first_ns INTEGER NOT NULL
);

CREATE TABLE process_summary (
  process INTEGER PRIMARY KEY REFERENCES process,
  api_calls INTEGER NOT NULL,
  last_call INTEGER NOT NULL REFERENCES api_call
);

CREATE TABLE memory_summary (
  process INTEGER NOT NULL REFERENCES process,
  device INTEGER REFERENCES device,
  memory TEXT NOT NULL,
  allocations INTEGER NOT NULL,
  peak_bytes INTEGER NOT NULL
);
