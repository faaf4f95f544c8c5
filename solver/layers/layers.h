// The layers that answer without Z3, in the order of the stack. Each is given the next one.
// Every model that they give has been evaluated.
#pragma once

#include "solver/layers/layer.h"

namespace breakpath::solver {

class Restrictions;
class StoreChain;

/// Comparisons between words, as a graph. Settles what sorting and searching ask.
LayerPointer orderLayer(LayerPointer next);

/// Intersects the values that conditions allow for one term. Settles every problem on one byte, and
/// on one word that is compared with constants.
LayerPointer rangeLayer(Restrictions& restrictions, LayerPointer next);

/// Refutes a problem that contains the core of an earlier one.
LayerPointer subsetLayer(LayerPointer next);

/// Carries the allowed values of terms up through the arithmetic on them. Refutes most overflows of
/// an index that the program has checked.
LayerPointer intervalLayer(Restrictions& restrictions, LayerPointer next);

/// Looks the problem's canonical form up in the stores, and keeps there what `next` answers.
LayerPointer storeLayer(Context& context, const SolverOptions& options, StoreChain& stores,
                        uint64_t& hits, LayerPointer next);

/// Tries the models of earlier problems.
LayerPointer modelLayer(LayerPointer next);

/// A short local search, which mends one broken condition at a time.
LayerPointer searchLayer(const Cancellation& cancellation, LayerPointer next);

} // namespace breakpath::solver
