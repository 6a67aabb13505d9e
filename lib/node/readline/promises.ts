import defer * as completion from '../../internal/readline/completion.ts';
import { Readline } from '../../internal/readline/cursor.ts';
import { Interface as CallbackInterface, question } from '../../internal/readline/interface.ts';

class Interface extends CallbackInterface {
  override question(query: string, options?: object): Promise<string> {
    return question.call(this, query, options);
  }

  override _tabComplete(isSecondTab: boolean): void {
    this.pause();
    Promise.try(() => this.completer!(this.line.slice(0, this.cursor))).then(
      (result) => completion.applyCompletions(this, isSecondTab, null, result),
      (error) => completion.applyCompletions(this, isSecondTab, error),
    );
  }
}

export default { Interface, Readline, createInterface: (...options: unknown[]) => new Interface(...options) };
