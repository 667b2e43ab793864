// The JSON of the admin API, as docs/api.md describes it, and the types that the modules share.

type Plot = import("uplot");

interface Evidence {
  at: string;
  exchange: string;
  request: string;
  status?: number;
  response_id?: string;
  path?: string;
  expected?: string;
  actual?: string;
  reproduce?: string;
  message?: { side: string; content_type?: string; headers?: { name: string; value: string }[]; event?: number; body?: string };
}

interface FindingBase {
  rule: string;
  severity: string;
  blame: string;
  cause: string;
  route: string;
  path?: string;
  summary: string;
  fix: string;
  spec: string;
  replaces?: string;
  suppressed?: string;
  baseline?: boolean;
}

interface Finding extends FindingBase {
  evidence: Evidence;
}

interface AggregatedFinding extends FindingBase {
  count: number;
  last_seen: string;
  evidence: Evidence[];
}

interface Rule {
  id: string;
  title: string;
  outcome: string;
  observed: number;
  failed?: number;
  unverified?: number;
  reason?: string;
}

interface Scenario {
  name: string;
  description: string;
  outcome: string;
  summary: string;
  fix?: string;
  reproduce?: string;
  rules?: string[];
  duration_ms: number;
}

interface RuleDescription {
  id: string;
  level: string;
  blame: string;
  spec: string;
  explanation: string;
  fix: string;
  exercise: string;
  faults: string[];
}

interface Catalog {
  rules: RuleDescription[];
  routes: string[];
}

interface Status {
  verdict: string;
  totals: string;
  traffic: string;
  notes: string[];
  live: boolean;
  history: boolean;
  waiting: number;
  report: { target: string; generated_at: string; failed: boolean; replicas?: string[]; findings: AggregatedFinding[]; rules: Rule[]; scenarios?: Scenario[] };
}

interface Timeline {
  from: number;
  offsets_us: number[];
  kinds: number[];
  sizes: number[];
  dropped: number;
}

interface Exchange {
  id: string;
  start: string;
  method: string;
  host: string;
  path: string;
  route: string;
  uhp: boolean;
  probe?: string;
  replica?: string;
  status: number;
  response_id?: string;
  headers_us: number;
  duration_us: number;
  blocked_us: number;
  bytes: number;
  ending: string;
  cause?: string;
  untimed?: boolean;
  stream: boolean;
  events?: number;
  shape?: string;
  findings: Finding[];
  timeline?: Timeline;
  injections?: { specification: string; offset_us: number; interruption?: boolean; status?: number }[];
}

/** Search parameters, by their names in the API. */
type Query = Record<string, string>;

/** The web UI's data source: the admin API, or the data embedded in a report. */
interface Source {
  /** True if the data comes from a server, and can change. */
  isRemote: boolean;
  getStatus(): Promise<Status>;
  getCatalog(): Promise<Catalog>;
  searchExchanges(query: Query, signal?: AbortSignal): Promise<Exchange[]>;
  searchFindings(query: Query): Promise<Finding[]>;
  /** Returns the exchange with its timeline from index `from`, or null if it is not retained. */
  getExchange(id: string, from: number): Promise<Exchange | null>;
  /** Only a live source has these two. */
  hasRecording?(): Promise<boolean>;
  getContents?(id: string, signal: AbortSignal): Promise<Record<"request" | "response", import("./contents.js").MessageContents>>;
  /** Calls onChange with changed exchanges, until the connection closes or signal is aborted. */
  watchExchanges(query: Query, signal: AbortSignal, onChange: (exchanges: Exchange[]) => void): Promise<void>;
}

/** The UI state that is stored in the URL fragment. */
interface Address {
  view: string;
  /** An exchange id, a rule id, or a finding's rule, route and cause. */
  item: string[];
  /** The exchange that a finding is shown in. */
  exchangeID: string;
  filters: Query;
}

interface View {
  element: HTMLElement;
  /** Called when the address or the status has changed. */
  update(address: Address, status: Status): void;
  close(): void;
}

/** A labelled time on the chart. `color` names a CSS variable of the theme. */
interface Marker {
  at: number;
  label: string;
  color: string;
}
