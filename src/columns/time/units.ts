/** Times and durations are microseconds, which a double holds exactly. */
export const SECOND = 1e6;

export const MINUTE = 60 * SECOND;

export const HOUR = 60 * MINUTE;

export const DAY = 24 * HOUR;

/** The day that spreadsheets count from. */
export const SHEET_EPOCH = -25_569 * DAY;
