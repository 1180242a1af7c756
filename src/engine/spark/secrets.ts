const SECRET = /secret|passw|token|key|credential|sas\b/i;

/** The settings with the values of secrets hidden, for printing. */
export const withoutSecrets = (conf: Readonly<Record<string, string>>): Record<string, string> =>
  Object.fromEntries(
    Object.entries(conf).map(([key, value]) => [
      key,
      SECRET.test(key) || SECRET.test(value) || /:\/\/[^/]*:[^/]*@/.test(value) ? '***' : value,
    ]),
  );
