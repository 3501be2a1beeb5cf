/** A ranking reduced to what the metrics read. Ranks count from 1. */
export interface JudgedRanking {
  /** The ranks of the relevant results, ascending. */
  readonly hits: readonly number[];
  /** How many images are relevant, found or not. */
  readonly relevant: number;
  /** The ranks of the results whose grade is above zero, and those grades. */
  readonly gainRanks: readonly number[];
  readonly gains: readonly number[];
  /** Every grade above zero, found or not, descending. */
  readonly idealGains: readonly number[];
}

/** One query's judgements: different ids, each with a grade above zero, the best first. */
export interface Qrels {
  readonly ids: readonly number[];
  readonly grades: readonly number[];
}

/** Judges rankings of ids up to a greatest one, in time linear in the ranking. */
export class Judge {
  readonly #gradeOf: Float64Array;
  readonly #minGrade: number;

  constructor(greatestId: number, minGrade = 0) {
    this.#gradeOf = new Float64Array(greatestId + 1);
    this.#minGrade = minGrade;
  }

  judge(ranking: Uint32Array, { ids, grades }: Qrels): JudgedRanking {
    const gradeOf = this.#gradeOf;
    const minGrade = this.#minGrade;
    let relevant = 0;
    for (let i = 0; i < ids.length; i++) {
      gradeOf[ids[i]] = grades[i];
      if (grades[i] >= minGrade) relevant++;
    }
    const gainRanks: number[] = [];
    const gains: number[] = [];
    for (let i = 0; i < ranking.length; i++) {
      const grade = gradeOf[ranking[i]];
      if (grade === 0) continue;
      gainRanks.push(i + 1);
      if (gains.push(grade) === ids.length) break;
    }
    for (const id of ids) gradeOf[id] = 0;
    const hits = relevant === ids.length ? gainRanks : gainRanks.filter((_, i) => gains[i] >= minGrade);
    return { hits, relevant, gainRanks, gains, idealGains: grades };
  }
}
