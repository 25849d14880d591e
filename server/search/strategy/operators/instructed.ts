import { part, type Operator, type Part, type WriteRequest } from '../types.ts';

/** An operator that shows the model its parents and one template. */
export function instructed(template: string, form: WriteRequest['form'], parents = 1): Part<Operator> {
  return part({
    settings: {},
    usesModel: true,
    create: (): Operator => ({
      parents,
      propose(step) {
        // An island may have too few to offer, and the template would speak of a program that is not there.
        const name = step.parents.length < parents ? form : template;
        return step.write({ instruction: step.render(name, { isSeed: step.parent.operator === 'seed' }), form });
      },
    }),
  });
}
