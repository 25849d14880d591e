name: qubit-routing
description: |
  Route quantum circuits onto a chip with as few swaps as possible.

  The chip is a grid of sites, each holding one qubit. A two-qubit gate can run only when its qubits are on neighbouring
  sites, and only after every earlier gate on either of them; gates on different qubits may run in any order. A swap
  exchanges the qubits on two neighbouring sites.

  route(gates, distance) is given the gates in order, as pairs of qubits, and the number of steps between any two sites
  (distance[s][t] is 1 for neighbours). There are as many qubits as sites. Return { layout, swaps }: layout[q] is the
  site where qubit q starts, which is free to choose, and swaps is a list of pairs of sites. The evaluator replays the
  swaps, and before and after each one runs every gate that can run. At the end all gates must have run.

  The score is the mean number of swaps for a circuit. The circuits are of several families: random pairs, layers of
  random matchings, Fourier transforms, rounds over a sparse graph, and gates between nearby qubits of a hidden chain.
  The best program is also scored on circuits that the search never sees. Depth, where a swap takes three steps, is a
  second objective.

  Good routers look at all the gates that are waiting rather than the next one alone, weigh a swap by what it does for
  later gates too, and guard against going round in circles. The starting layout matters much: one way to find it is to
  route the circuit backwards and keep where the qubits end up. The time limit covers all ten circuits,
  which have 100 to 200 gates each, on a grid of 5 by 4.
unit: swaps
direction: minimize
limits: { seconds: 20, memoryMb: 256 }
params: { width: 5, height: 4 }
noisy: false
stages:
  - { name: two-circuits, top: 0.5 }
objectives: { depth: minimize }
