/** The auxiliary calls that memories share. Each has the template `ask-PURPOSE`. */
import type { Candidate } from '../../history/candidate.ts';
import { attemptView } from '../../prompt/sections.ts';
import type { View } from '../../prompt/templates.ts';
import type { StepContext } from '../types.ts';

/** Shows one attempt, and asks about how it went. */
export async function askAbout(
  step: StepContext,
  purpose: string,
  attempt: Candidate,
  heading: string,
): Promise<string> {
  const question = step.render(`ask-${purpose}`, attemptView(attempt));
  return step.ask(purpose, [await step.show(attempt, heading), { parts: [question] }]);
}

/** Shows the best program and lists recent attempts, and asks where to go from there. */
export async function askAhead(step: StepContext, purpose: string, recent: Candidate[], view: View): Promise<string> {
  const question = step.render(`ask-${purpose}`, { ...view, attempts: recent.map(attemptView) });
  const best = await step.show(step.search.population.best ?? step.parent, 'The best so far');
  return step.ask(purpose, [best, { parts: [question] }]);
}
