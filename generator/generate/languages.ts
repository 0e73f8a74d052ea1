export const languages = ["ts", "c", "rust"] as const;
/** A language that code can be generated in. */
export type Language = (typeof languages)[number];
