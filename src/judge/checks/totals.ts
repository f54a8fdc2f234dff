import { allowedOutputs } from '../../contract/allowed-outputs.ts';
import type { Contract } from '../../contract/contract.ts';
import { counted, type Finding } from '../../core/finding.ts';
import type { Message } from '../../core/message.ts';
import { owedInputs } from '../pairing/owed.ts';
import type { Pairing } from '../pairing/pair.ts';
import { checkConforms } from './conforms.ts';

/** Counts over a whole run. They prove a loss or a repeat even where outputs cannot be tied to their inputs. */
export class Totals {
  /** Required outputs that have not been paired with their inputs. */
  private owed = 0;
  /** How many more outputs the inputs may have, required or not. */
  private allowed = 0;
  /** Further outputs that a filter would have, if it kept what it must drop. */
  private barred = 0;
  /** Outputs tied to an input that had enough already. Damage can make an output look like another's. */
  private surplus = 0;
  private readonly strays = { all: 0, parsed: 0, conforming: 0, records: 0 };

  constructor(private readonly contract: Contract) {}

  /** Takes in a run, or one part of a long run. */
  add({ outcomes, strays, strayRecords }: Pairing): this {
    const { contract } = this;
    const sum = (inputs: Message[], end: 0 | 1): number =>
      inputs.reduce((total, input) => total + allowedOutputs(contract, input)[end], 0);
    const owed = owedInputs(outcomes, contract);
    for (const [at, { inputs, outputs, stored }] of outcomes.entries()) {
      const most = sum(inputs, 1);
      this.owed += Math.max(0, sum(owed[at] ?? inputs, 0) - outputs.length - stored.length);
      this.allowed += Math.max(0, most - outputs.length);
      this.barred += Math.max(0, inputs.length - most);
      this.surplus += Math.max(0, outputs.length - most);
    }
    const parsed = strays.filter(({ value }) => value !== undefined);
    this.strays.all += strays.length;
    this.strays.parsed += parsed.length;
    this.strays.conforming += parsed.filter((each) => checkConforms(each, [], contract).length === 0).length;
    this.strays.records += strayRecords.length;
    return this;
  }

  get unpaired(): number {
    return this.strays.all;
  }

  /** How many required outputs are missing, even if every unpaired output and record is counted as one of them. */
  get lost(): number {
    return Math.max(0, this.owed - this.surplus - this.strays.all - this.strays.records);
  }

  /** How many outputs are too many, whichever inputs they are taken to be of. */
  get excess(): number {
    const { all, parsed, conforming } = this.strays;
    // Fragments of pretty-printed JSON do not count as messages. Nor does a log line, when no output is missing.
    const messages = all - parsed > 1 ? 0 : this.owed > 0 ? parsed : conforming;
    return Math.max(0, messages + this.surplus - this.allowed);
  }

  /** Whether the count adds up, but the unpaired outputs may belong to messages that needed none. */
  get mayHideLoss(): boolean {
    return this.owed > 0 && this.lost === 0 && this.strays.all > 0 && this.allowed > this.owed;
  }

  get findings(): Finding[] {
    const { lost, excess } = this;
    const finding = (law: Finding['law'], kind: string, summary: string): Finding[] => [
      { law, kind, summary, facts: [], suspects: [] },
    ];
    if (lost > 0)
      return finding('no-loss', 'lost', `Less came out than went in: ${counted(lost, 'output')} too few.`);
    if (excess === 0) return [];
    return excess <= this.barred
      ? finding(
          'no-loss',
          'kept',
          `More came out than "keeps" allows: ${counted(excess, 'output')} too many.`,
        )
      : finding(
          'no-duplicates',
          'repeated',
          `More came out than went in: ${counted(excess, 'output')} too many.`,
        );
  }
}
