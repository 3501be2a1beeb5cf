/** YOLO labels: a text file per image, with a class number and coordinates on each line, and one list of class names. */
import { parse as parseYaml } from 'yaml';
import { quoteText } from './cells.js';
import { createTableError } from './table.js';

/** A box has four numbers. Polygons, oriented boxes and poses have more. */
function parseClassNumber(line: string): number | undefined {
  const [classField, ...coordinates] = line.trim().split(/\s+/);
  const isObject =
    /^\d{1,9}([.,]0*)?$/.test(classField) &&
    coordinates.length >= 4 &&
    coordinates.every((field) => !Number.isNaN(Number(field.replace(',', '.'))));
  return isObject ? Number.parseInt(classField) : undefined;
}

/** The class number of each object, or undefined if the first line is none. An image without objects has an empty file. */
export function readYoloClasses(text: string): number[] | undefined {
  const classNumbers: number[] = [];
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    if (/^\s*(#|$)/.test(line)) continue;
    const classNumber = parseClassNumber(line);
    if (classNumber !== undefined) classNumbers.push(classNumber);
    else if (classNumbers.length === 0) return undefined;
    else
      throw createTableError(
        `Line ${index + 1} is ${quoteText(line)}, but a YOLO object is a class number and at least four coordinates.`,
      );
  }
  return classNumbers;
}

/** The names by class number: from the lines of a text, or from `names` in YAML. Undefined for YAML without `names`. */
export function readClassNames(text: string, isYaml: boolean): Map<number, string> | undefined {
  let names: unknown = text.trim().split(/\r\n?|\n/);
  try {
    // Under the failsafe schema, names such as `no` and `007` stay text.
    if (isYaml)
      ({ names } = Object(
        parseYaml(text.replace(/\r\n?/g, '\n'), { schema: 'failsafe', logLevel: 'error' }),
      ) as { names?: unknown });
  } catch (error) {
    throw createTableError(`The file is not valid YAML: ${(error as Error).message.split('\n')[0]}`);
  }
  if (typeof names !== 'object' || names === null) return undefined;
  return new Map(Object.entries(names).map(([number, name]) => [Number(number), String(name).trim()]));
}
