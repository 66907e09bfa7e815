import type { Entity } from '@backstage/catalog-model';
import {
  type CatalogProcessor,
  type CatalogProcessorEmit,
  type EntityProviderConnection,
  processingResult,
} from '@backstage/plugin-catalog-node';
import { TEAMS } from '../manifests';

const REFRESH_KEY = 'bench:loop-shifter';

/**
 * Sets the phase of the catalog's processing loop. That loop starts its wait
 * anew whenever a task ends, so this keeps one task open until the right time.
 * The task changes nothing, which leaves the stitching loop alone.
 */
export class LoopShifter implements CatalogProcessor {
  #onHeld?: () => void;
  #release?: () => void;

  getProcessorName(): string {
    return 'BenchLoopShifter';
  }

  async postProcessEntity(
    entity: Entity,
    _location: unknown,
    emit: CatalogProcessorEmit,
  ): Promise<Entity> {
    if (entity.metadata.name !== TEAMS[0]) return entity;
    emit(processingResult.refresh(REFRESH_KEY));
    const onHeld = this.#onHeld;
    this.#onHeld = undefined;
    if (onHeld) {
      await new Promise<void>(resolve => {
        this.#release = resolve;
        onHeld();
      });
    }
    return entity;
  }

  /** Resolves once the loop has begun the task. */
  async hold(connection: EntityProviderConnection): Promise<void> {
    const held = new Promise<void>(resolve => {
      this.#onHeld = resolve;
    });
    await connection.refresh({ keys: [REFRESH_KEY] });
    await held;
  }

  release(): void {
    this.#onHeld = undefined;
    this.#release?.();
  }
}
