export const MAX_COLUMNS = 16_384;
