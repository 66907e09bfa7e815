// No well-kept library in pure JavaScript for Go's text/template was found.
import { TEMPLATE_LIMITS } from '../limits';
import { errorAt, Fault } from '../TemplateError';
import { Cursor } from './Cursor';
import { PipelineParser, type CallSite } from './PipelineParser';
import type { Token } from './tokenize';
import type { Branch, Statement } from './tree';

export interface Parsed {
  source: string;
  body: Statement[];
  sites: CallSite[];
}

class BlockParser {
  private loops = 0;

  constructor(
    private readonly cursor: Cursor,
    private readonly pipelines: PipelineParser,
  ) {}

  template(): Statement[] {
    const body = this.statements();
    if (this.cursor.peek().type === 'end') return body;
    const word = this.cursor.peek(1);
    throw this.cursor.error(word, `${word.text} has no if, range or with`);
  }

  private opens(word: string): boolean {
    return this.cursor.sees('{{') && this.cursor.sees(word, 1);
  }

  private enter(word: string): boolean {
    return (
      this.opens(word) && this.cursor.accept('{{') && this.cursor.accept(word)
    );
  }

  private statements(): Statement[] {
    const body: Statement[] = [];
    while (
      this.cursor.peek().type !== 'end' &&
      !this.opens('else') &&
      !this.opens('end')
    ) {
      const { type, text, at } = this.cursor.next();
      body.push(type === 'text' ? { type, text, at } : this.action());
    }
    return body;
  }

  private action(): Statement {
    const { cursor, pipelines } = this;
    const word = cursor.peek();
    const { text: type, at } = word;
    switch (type) {
      case 'if':
      case 'with':
        return this.block(() => this.choice(type, word));
      case 'range':
        return this.block(() => this.range(word));
      case 'break':
      case 'continue':
        if (this.loops === 0)
          throw cursor.error(word, `${type} is outside a range`);
        cursor.next();
        cursor.expect('}}');
        return { type, at };
      case 'define':
      case 'template':
      case 'block':
        throw cursor.error(
          word,
          `${type} is not supported; use a note under notes.functions`,
        );
      default:
        return { type: 'action', at, pipeline: pipelines.pipeline('}}') };
    }
  }

  private block(read: () => Statement): Statement {
    const word = this.cursor.next();
    const statement = this.cursor.nested(() => this.pipelines.scoped(read));
    if (this.opens('else'))
      throw this.cursor.error(this.cursor.peek(1), 'else follows another else');
    if (!this.enter('end'))
      throw this.cursor.error(word, `${word.text} has no {{ end }}`);
    this.cursor.expect('}}');
    return statement;
  }

  private branch(mostVariables: number): Branch {
    const pipeline = this.pipelines.pipeline('}}', mostVariables);
    return { pipeline, body: this.pipelines.scoped(() => this.statements()) };
  }

  private otherwise(): Statement[] {
    this.cursor.expect('}}');
    return this.statements();
  }

  private choice(type: 'if' | 'with', { at }: Token): Statement {
    const branches = [this.branch(1)];
    while (this.enter('else')) {
      if (!this.cursor.accept(type))
        return { type, at, branches, otherwise: this.otherwise() };
      branches.push(this.branch(1));
    }
    return { type, at, branches, otherwise: [] };
  }

  private range({ at }: Token): Statement {
    this.loops++;
    const branch = this.branch(2);
    this.loops--;
    const otherwise = this.enter('else') ? this.otherwise() : [];
    return { type: 'range', at, ...branch, otherwise };
  }
}

export function parse(source: string): Parsed {
  if (source.length > TEMPLATE_LIMITS.source) {
    const reason = `it is longer than the limit of ${TEMPLATE_LIMITS.source} characters`;
    throw errorAt(source, 0, new Fault(reason, 'limit'));
  }
  const cursor = new Cursor(source);
  const pipelines = new PipelineParser(cursor);
  const body = new BlockParser(cursor, pipelines).template();
  return { source, body, sites: pipelines.sites };
}
