export const languages = ["ts", "c", "rust"] as const;
export type Language = (typeof languages)[number];
