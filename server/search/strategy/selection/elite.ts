import type { Scored } from '../../history/candidate.ts';

/** The fittest few, best first. Among equals the newest leads, so that a search can drift across a plateau. */
export class Elite {
  readonly members: Scored[] = [];

  constructor(private readonly size: number) {}

  add(member: Scored): void {
    const place = this.members.findIndex(({ fitness }) => fitness <= member.fitness);
    this.members.splice(place < 0 ? this.members.length : place, 0, member);
    this.members.length = Math.min(this.members.length, this.size);
  }

  remove(member: Scored): void {
    const place = this.members.indexOf(member);
    if (place >= 0) this.members.splice(place, 1);
  }
}
