// The layers that answer without Z3, in the order of the stack. Each is given the next one.
// Every model that they give has been evaluated.
#pragma once

#include "solver/layers/layer.h"
#include "solver/layers/limits.h"
#include "solver/layers/restrictions.h"
#include "solver/layers/steering.h"

namespace breakpath::solver {

class StoreChain;

/// Each of these keeps a table as long as the Context has expressions, so the layers share them.
struct Tools {
  Evaluator evaluate;
  Steering steering{evaluate};
  Restrictions restrictions;
};

/// Comparisons between words, as a graph. Settles what sorting and searching ask.
LayerPointer orderLayer(Tools& tools, LayerPointer next);

/// Intersects the values that conditions allow for one term. Settles every problem on one byte, and
/// on one word that is compared with constants.
LayerPointer rangeLayer(Tools& tools, LayerPointer next);

/// Refutes a problem that contains the core of an earlier one.
LayerPointer subsetLayer(LayerPointer next);

/// Carries the allowed values of terms up through the arithmetic on them. Refutes most overflows of
/// an index that the program has checked.
LayerPointer intervalLayer(Tools& tools, LayerPointer next);

/// Looks the problem's canonical form up in the stores, and keeps there what `next` answers.
LayerPointer storeLayer(Tools& tools, Context& context, const SolverOptions& options,
                        StoreChain& stores, SolverStatistics& counts, LayerPointer next);

/// Tries the models of earlier problems.
LayerPointer modelLayer(Tools& tools, LayerPointer next);

/// Gives a layer that answers by itself, within the effort that it finds there each time.
using BackEndMaker = std::function<LayerPointer(const Effort&)>;

/// Takes the places at which searches through the input end for unknowns. That refutes most of what
/// is asked about lengths, without a look at any byte.
LayerPointer positionLayer(Tools& tools, Context& context, const Effort& effort,
                           const BackEndMaker& makeBackEnd, LayerPointer next);

/// Splits the ranges of the floats that library functions give, until it has refuted them all or
/// has found simple values that fit.
LayerPointer floatRangeLayer(Tools& tools, Context& context, const Effort& effort,
                             LayerPointer next);

/// Solves for the numbers that are read from text, and then for a text that spells each.
LayerPointer spellingLayer(Tools& tools, Context& context, const Limits& limits, LayerPointer next);

/// A short local search, which mends one broken condition at a time.
LayerPointer searchLayer(Tools& tools, const Cancellation& cancellation, LayerPointer next);

/// Takes the results of library functions for unknowns, and refines them by calling the functions.
/// No Call gets past it.
LayerPointer refinementLayer(Tools& tools, Context& context, const Effort& effort,
                             LayerPointer next);

} // namespace breakpath::solver
