import type { RingLayout } from "./layout.js";
import { foreignFormat } from "./open/foreign-format.js";
import type { RingFormat } from "./open/format.js";
import { ownFormat } from "./own/format.js";

export const formatOf = (layout: RingLayout): RingFormat => (layout.ownFormat ? ownFormat : foreignFormat);
