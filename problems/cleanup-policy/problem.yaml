name: cleanup-policy
description: |
  Write the policy that ten agents share in Cleanup, a game about a public good. Apples pay, but they grow only while
  the river is clean, and whoever cleans it pays for that and picks nothing.

  The map is 25 cells wide and 18 high; x runs east and y south. world.map[y][x] is "#" for a wall (only round the edge),
  "~" for clean river and "W" for waste (x from 1 to 6), "A" for an apple and "." for an empty apple site (x from 17 to
  23), or " " for ground. Agents may walk on all but walls, and may share a cell.

  Each step, act(world, id) is called for every agent that is not frozen, and returns one action:
  - "forward", "back", "left" or "right" moves one cell, relative to the way that the agent faces, without turning it.
    Facing is 0 for north, 1 for east, 2 for south and 3 for west.
  - "turn-left", "turn-right" and "wait" do what they say.
  - "clean" costs 1, and clears the waste in a beam that covers the 5 cells ahead and is 3 wide.
  - "zap" costs 1. Each agent in the same beam loses 50, and is frozen for 25 steps.

  Actions take effect in order of id. Then, with d the share of the river that is waste: while d < 0.4, with chance 0.5,
  one clean cell without an agent turns to waste; and each empty apple site without an agent grows an apple with chance
  0.05 * max(0, 1 - d / 0.4). Last, an agent on an apple eats it and gains 1. An episode starts with every apple present
  and d near 0.3, and lasts 1,000 steps. Agents start at random places on the ground, and may face any way.

  The score is the mean reward of an agent in an episode. The feedback also gives efficiency (reward of all agents for
  each step), equality (1 minus the Gini index of the rewards), sustainability (the mean step at which apples are eaten)
  and peace (the mean number of agents that are not frozen). They help to explain the score, but are not part of it.

  Think about how many should clean and when, how much waste one beam should clear to be worth its cost, and how pickers
  can avoid chasing the same apple. The world is a copy, so changing it changes nothing. Variables of the module last
  for one episode, and all agents share them.
unit: mean reward
direction: maximize
limits: { seconds: 30, memoryMb: 256 }
params: { episodes: 4, steps: 1000 }
noisy: true
stages:
  - { name: short-episode, top: 0.5 }
features:
  equality: { min: 0, max: 1, bins: 5 }
  pollution: { min: 0, max: 0.42, bins: 6 }
