import { part, type Operator, type Part, type WriteRequest } from '../types.ts';

/** An operator that shows the model its parents and one template. */
export function instructed(template: string, form: WriteRequest['form'], parents = 1): Part<Operator> {
  return part({
    settings: {},
    usesModel: true,
    create: (): Operator => ({
      parents,
      // An island may have too few to offer, and the template would speak of a program that is not there.
      propose: (step) =>
        step.write({ instruction: step.render(step.parents.length < parents ? form : template), form }),
    }),
  });
}
