import type { FormPreviewResponse } from '@capstan-gitops/backstage-plugin-capstan-common';
import { toError } from '../../api/RequestError';
import { Store } from '../../live/Store';

interface PreviewState<Question> {
  /** The newest answer, which is to an earlier question while `checking`. */
  answer?: { question: Question; preview: FormPreviewResponse };
  phase: 'checking' | 'dry-run' | 'settled' | 'failed';
  /** Why the check failed, or when `settled`, why the dry run did. */
  failure?: Error;
}

type Ask<Question> = (
  question: Question,
  dryRun: boolean,
  signal: AbortSignal,
) => Promise<FormPreviewResponse>;

export const DEBOUNCE_MS = 250;

/**
 * Asks the server about the newest question only. The dry run is a second
 * request, so that a slow cluster does not hold up the marks on the fields.
 */
export class Previewer<Question> extends Store<PreviewState<Question>> {
  private running?: AbortController;
  private timer?: ReturnType<typeof setTimeout>;

  constructor(private readonly ask: Ask<Question>) {
    super({ phase: 'checking' });
  }

  check(question: Question, delayMs = DEBOUNCE_MS) {
    this.stop();
    const running = new AbortController();
    this.running = running;
    this.publish({ answer: this.snapshot.answer, phase: 'checking' });
    this.timer = setTimeout(() => this.run(question, running.signal), delayMs);
  }

  stop() {
    clearTimeout(this.timer);
    this.running?.abort();
  }

  private async run(question: Question, signal: AbortSignal) {
    try {
      for (const dryRun of [false, true]) {
        const preview = await this.ask(question, dryRun, signal);
        if (signal.aborted) return;
        const isLast = dryRun || !preview.valid;
        this.publish({
          answer: { question, preview },
          phase: isLast ? 'settled' : 'dry-run',
        });
        if (isLast) return;
      }
    } catch (error) {
      if (signal.aborted) return;
      this.publish({
        answer: this.snapshot.answer,
        phase: this.snapshot.phase === 'dry-run' ? 'settled' : 'failed',
        failure: toError(error),
      });
    }
  }
}
