import { EditSampler, slowdown } from '../EditSampler';
import { DEFAULT_REPROCESS_SECONDS } from '../Lab';
import { progress } from '../progress';
import { inMs } from '../sampling';
import type { Scenario } from '../Scenario';

const EDITS = 32;

export const backlog: Scenario = {
  name: 'backlog',
  async run(lab) {
    const capstan = await lab.capstan();
    const edits = new EditSampler(await lab.cluster(), capstan);
    progress('Timing edits in a catalog with no backlog');
    const restMs = await edits.sampleAtRest();

    progress('The same with the default processingInterval, and a backlog');
    await lab.setReprocessSeconds(DEFAULT_REPROCESS_SECONDS);
    try {
      // This one waits for the writer's first plan, which is no part of a backlog.
      const firstMs = await edits.timeEdit();
      await capstan.probe('makeOverdue', DEFAULT_REPROCESS_SECONDS);
      const busyMs = await edits.sample(started => started >= EDITS);
      const overdue = await capstan.probe<number>('overdue');
      const figure = slowdown('backlogEditRatio', restMs, busyMs);
      const basis = `${figure.basis}; ${overdue} entities still overdue; first edit after the restart ${inMs(firstMs)}`;
      return [
        { ...figure, basis, samples: { ...figure.samples, overdue, firstMs } },
      ];
    } finally {
      await lab.setReprocessSeconds();
    }
  },
};
