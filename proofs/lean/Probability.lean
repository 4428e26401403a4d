import Sums
/-!
# Finite probability

The classifiers' answers on a query point take finitely many values, so their joint distribution is
a finite law whatever the distribution of the query point is.
-/
open Lean.Grind

/-- Outcomes, each with its probability. -/
structure Law (K : Type) [OrderedField K] (Ω : Type) where
  outcomes : List (K × Ω)
  nonneg : ∀ o ∈ outcomes, 0 ≤ o.1
  total : ∑ o ∈ outcomes, o.1 = 1

namespace Law
variable {K : Type} [OrderedField K] {Ω α : Type} (P : Law K Ω)

/-- Expectation. -/
def E (f : Ω → K) : K := ∑ o ∈ P.outcomes, o.1 * f o.2

/-- The probability of an event. -/
def Pr (event : Ω → Prop) [DecidablePred event] : K := P.E fun ω => ⟦event ω⟧

/-! ## Lemmas -/

variable {f g : Ω → K}

theorem E_mono (h : ∀ ω, f ω ≤ g ω) : P.E f ≤ P.E g :=
  sum_le_sum fun o ho => OrderedRing.mul_le_mul_of_nonneg_left (h o.2) (P.nonneg o ho)

theorem E_congr (h : ∀ ω, f ω = g ω) : P.E f = P.E g := congrArg P.E (funext h)

theorem E_const (c : K) : P.E (fun _ => c) = c := by
  simp only [E, sum_mul_right, P.total, Semiring.one_mul]

theorem E_le {bound : K} (h : ∀ ω, f ω ≤ bound) : P.E f ≤ bound :=
  P.E_const bound ▸ P.E_mono h

theorem E_add : P.E (fun ω => f ω + g ω) = P.E f + P.E g := by
  simp only [E, Semiring.left_distrib, sum_add]

theorem E_mul_right (c : K) : P.E (fun ω => f ω * c) = P.E f * c := by
  simp only [E, ← Semiring.mul_assoc, sum_mul_right]

theorem E_mul_left (c : K) : P.E (fun ω => c * f ω) = c * P.E f := by
  simp only [CommSemiring.mul_comm c, E_mul_right]

theorem E_sum (xs : List α) (F : Ω → α → K) :
    P.E (fun ω => ∑ x ∈ xs, F ω x) = ∑ x ∈ xs, P.E (F · x) := by
  simp only [E, ← sum_mul_left]; exact sum_comm ..

theorem E_mean (xs : List α) (F : Ω → α → K) :
    P.E (fun ω => mean xs (F ω)) = mean xs fun x => P.E (F · x) := by
  simp only [mean, Field.div_eq_mul_inv, E_mul_right, ← E_sum]

theorem Pr_nonneg (event : Ω → Prop) [DecidablePred event] : 0 ≤ P.Pr event :=
  P.E_const 0 ▸ P.E_mono fun _ => indicator_nonneg _

theorem Pr_le_one (event : Ω → Prop) [DecidablePred event] : P.Pr event ≤ 1 :=
  P.E_le fun _ => by grind [indicator]

/-- Markov's inequality. -/
theorem markov (event : Ω → Prop) [DecidablePred event] {c : K} (positive : 0 < c)
    (nonneg : ∀ ω, 0 ≤ f ω) (large : ∀ ω, event ω → c ≤ f ω) : P.Pr event ≤ P.E f / c := by
  apply le_div_of_mul_le positive
  rw [Pr, ← E_mul_right]
  exact P.E_mono fun ω => by have := nonneg ω; have := large ω; unfold indicator; split <;> grind

open Classical in
/-- If `g` is uncorrelated with each event `X = x`, it is uncorrelated with any function of `X`. -/
theorem E_mul_of_independent (X : Ω → α) (F : α → K)
    (independent : ∀ ω₀, P.E (fun ω => ⟦X ω = X ω₀⟧ * g ω) = P.Pr (X · = X ω₀) * P.E g) :
    P.E (fun ω => F (X ω) * g ω) = P.E (fun ω => F (X ω)) * P.E g := by
  have on_some_values (seen : List Ω) :
      P.E (fun ω => ⟦X ω ∈ seen.map X⟧ * F (X ω) * g ω)
        = P.E (fun ω => ⟦X ω ∈ seen.map X⟧ * F (X ω)) * P.E g := by
    induction seen with
    | nil => simp [indicator, Semiring.zero_mul, E_const]
    | cons ω₀ seen ih =>
      let c : K := ⟦X ω₀ ∉ seen.map X⟧ * F (X ω₀)
      have split ω : ⟦X ω ∈ (ω₀ :: seen).map X⟧ * F (X ω)
          = c * ⟦X ω = X ω₀⟧ + ⟦X ω ∈ seen.map X⟧ * F (X ω) := by
        simp only [c, List.map_cons, List.mem_cons]; generalize seen.map X = values
        grind [indicator]
      simp only [split, Semiring.right_distrib, E_add, ih]
      simp only [Semiring.mul_assoc, E_mul_left, independent, Pr]
  have all_seen o (ho : o ∈ P.outcomes) : (⟦X o.2 ∈ (P.outcomes.map (·.2)).map X⟧ : K) = 1 :=
    if_pos (List.mem_map_of_mem (List.mem_map_of_mem ho))
  refine .trans (sum_congr ?_) ((on_some_values (P.outcomes.map (·.2))).trans
    (congrArg (· * P.E g) (sum_congr ?_)))
  all_goals intro o ho; simp only [all_seen o ho, Semiring.one_mul]

end Law

/-- The law of a class drawn from `prior`, with a query point drawn from that class's law. -/
def labelled {K : Type} [OrderedField K] {k : Nat} {Ω : Type} (prior : Law K (Fin k))
    (given : Fin k → Law K Ω) : Law K (Fin k × Ω) where
  outcomes := prior.outcomes.flatMap fun a => (given a.2).outcomes.map fun b => (a.1 * b.1, a.2, b.2)
  nonneg := by
    simp only [List.mem_flatMap, List.mem_map]
    rintro _ ⟨a, ha, b, hb, rfl⟩
    exact OrderedRing.mul_nonneg (prior.nonneg a ha) ((given a.2).nonneg b hb)
  total := by simp only [sum_flatMap, sum_map, sum_mul_left, Law.total, Semiring.mul_one]

/-- **The overall error.** The step "thus the generalization error is at most `maxᵢ δᵢ`" of
Theorems 1 to 4 and 6: if a classifier errs at most `δ` on each class, so it does over all classes. -/
theorem overall_error {K : Type} [OrderedField K] {k : Nat} {Ω : Type} (prior : Law K (Fin k))
    (given : Fin k → Law K Ω) (classifier : Ω → Fin k) (δ : K)
    (bounded : ∀ i, (given i).Pr (fun ω => classifier ω ≠ i) ≤ δ) :
    (labelled prior given).Pr (fun point => classifier point.2 ≠ point.1) ≤ δ := by
  refine Std.le_trans (Std.le_of_eq ?_) (prior.E_le bounded)
  simp only [Law.Pr, Law.E, labelled, sum_flatMap, sum_map, Semiring.mul_assoc, sum_mul_left]
