/** The form state of a measure. Only the server validates the values. */
export interface MeasureDraft {
  name: string;
  /** The options that were set; '' stands for the default. */
  options: Readonly<Record<string, string>>;
}

/** Reads `name` or `name:option=value,option=value`. */
export function parseSpec(spec: string): MeasureDraft {
  const [name, ...rest] = spec.split(':');
  const settings = rest
    .join(':')
    .split(',')
    .map((setting) => setting.split('=').map((part) => part.trim()));
  return {
    name: name.trim().toLowerCase(),
    options: Object.fromEntries(
      settings.flatMap(([option, value]) => (option && value ? [[option.toLowerCase(), value]] : [])),
    ),
  };
}

/** The vector set that the measure `vector` or `auto` reads, if any. */
export function getVectorSetName(spec: string): string | undefined {
  const { name, options } = parseSpec(spec);
  return name === 'vector' ? (options.set ?? 'default') : options.with;
}

export function formatSpec({ name, options }: MeasureDraft): string {
  const settings = Object.entries(options).flatMap(([option, value]) =>
    value.trim() ? [`${option}=${value.trim()}`] : [],
  );
  return settings.length > 0 ? `${name}:${settings.join(',')}` : name;
}
