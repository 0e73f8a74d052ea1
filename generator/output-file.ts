export interface OutputFile {
  /** A bare file name: all output goes into one folder. */
  readonly name: string;
  readonly text: string;
}
