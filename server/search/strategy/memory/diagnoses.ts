import { isScored } from '../../history/candidate.ts';
import { part, type Memory } from '../types.ts';
import { brief, onDemand } from './tracking.ts';

/** Splits each parent into its parts, and says which to keep and which hold it back beside the best program. */
export const diagnoses = part({
  settings: {},
  usesModel: true,
  create(_, { population }): Memory {
    const diagnosisOf = onDemand('diagnosis', async (candidate, step) => {
      const { best } = population;
      const rival =
        best && best !== candidate ? [{ ...(await step.show(best, 'The best so far')), optional: true }] : [];
      const question = { parts: [step.render('ask-diagnosis', { hasRival: rival.length > 0 })] };
      const sections = [...rival, await step.show(candidate, 'The program'), question];
      return { text: brief(await step.ask('diagnosis', sections)) };
    });
    return {
      async annotate(candidate, step) {
        // A planned start owes nothing to its parent.
        const isWanted = step.parents.includes(candidate) && step.operator !== 'plan';
        if (!isWanted || !isScored(candidate)) return undefined;
        const { text } = await diagnosisOf(candidate, step);
        return text && step.render('diagnosis', { text });
      },
    };
  },
});
