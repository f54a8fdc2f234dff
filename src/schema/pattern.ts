const compiled = new Map<string, RegExp>();

/** Many real patterns, such as `[\w-.]` or `\:`, are only legal outside Unicode mode. Throws if neither mode takes it. */
export function compilePattern(source: string): RegExp {
  let pattern = compiled.get(source);
  if (!pattern) {
    try {
      pattern = new RegExp(source, 'u');
    } catch {
      pattern = new RegExp(source);
    }
    compiled.set(source, pattern);
  }
  return pattern;
}
