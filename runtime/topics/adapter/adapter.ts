/** Ends a subscription. */
export type Unsubscribe = (() => unknown) | { unsubscribe(): unknown };

/** The application's own transport. It must keep each message whole, and a subject's messages in order. */
export interface Adapter {
  /** Owns `bytes` from now on. If it returns a promise, the next record waits for that. */
  send(subject: string, bytes: Uint8Array): unknown;
  /**
   * `onBytes` copies what it is given. If this returns an `Unsubscribe`, or a promise of one, it is called when the
   * reader closes.
   */
  subscribe(subject: string, onBytes: (bytes: ArrayBufferView | ArrayBuffer) => void): unknown;
}
