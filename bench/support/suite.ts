/** What one run of a contender measured, by name. */
export type Figures = Readonly<Record<string, number>>;

export type Contender = () => Promise<Figures>;

export interface Row {
  readonly label: string;
  readonly contender: string;
  /** Default: `rate`. */
  readonly figure?: string;
  readonly unit: string;
  /** The contender that the ratio is to, by the same figure. */
  readonly against?: string;
  /** For the ratio, or for the figure if there is no ratio. */
  readonly atLeast?: number;
  readonly atMost?: number;
}

/** Contenders that run in turn, round after round, so that the machine's moods fall on all of them. */
export interface Suite {
  readonly contenders: Readonly<Record<string, Contender>>;
  readonly rows: readonly Row[];
}
