"""What a region would lose along with one of its nodes, found by looking only nearby."""

import numpy as np

from cardume.kernels.cpu.jit import routine
from cardume.kernels.cpu.regions.areas import Areas, root_of

_REACH = 60  # Nodes looked at, besides the neighbors, before giving up.


@routine
def stranded(areas: Areas, labels: np.ndarray, node: int, trail: np.ndarray) -> tuple[int, int]:
    """List `node`, and all that its removal would cut off from its region, in `trail[0]`.

    Searches spread from its neighbors in step, until all but one have met or run dry. Returns the
    list's length and the nodes looked at. The length is 0 if `node` is all of its region, or if
    the answer lies too far off. `trail` is four rows, of which the second is -1 between calls.
    """
    queue, fronts = trail[0], trail[1]  # Each node's front is the search that reached it.
    parents, pending = trail[2], trail[3]  # Searches that meet share a count of queued nodes.
    region, end = labels[node], 1
    queue[0] = node
    for link in range(areas.starts[node], areas.starts[node + 1]):
        other = areas.neighbors[link]
        if labels[other] == region:
            queue[end], fronts[other], parents[end], pending[end] = other, end, end, 1
            end += 1
    live, done, reach = end - 1, 1, _REACH + end
    while live > 1 and done < reach:
        here = np.uint32(queue[done])
        done += 1
        front = root_of(parents, fronts[here])
        for link in range(areas.starts[here], areas.starts[here + 1]):
            near = np.uint32(areas.neighbors[np.uint32(link)])
            if labels[near] != region or near == node:
                continue
            if fronts[near] < 0:
                queue[end], fronts[near] = near, front
                pending[front] += 1
                end += 1
            elif fronts[near] != front:
                met = root_of(parents, fronts[near])
                if met != front:
                    parents[met] = front
                    pending[front] += pending[met]
                    live -= 1
        pending[front] -= 1
        if not pending[front] and live > 1:
            live -= 1
            pending[front] = -1
    length = 1
    for place in range(1, end):
        other = queue[place]
        if live == 1 and pending[root_of(parents, fronts[other])] < 0:
            queue[length] = other
            length += 1
        fronts[other] = -1
    return length * (live == 1), done
