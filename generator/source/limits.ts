export const MAX_FILE_BYTES = 4 * 2 ** 20;
export const MAX_FIELDS = 10_000;
/** Of records, array dimensions, YAML collections and imports, each counted on its own. */
export const MAX_NESTING = 32;
export const MAX_RECORD_BYTES = 2 ** 30;
export const MAX_ALIASED_NODES = 1_000_000;
/** As in YAML's block style. Messages and generated code repeat a name many times. */
export const MAX_KEY_LENGTH = 1024;
/** Of a string with `expect` in a ring's header, which generated code holds as one integer. */
export const MAX_TEXT_CONSTANT_BYTES = 256;
