import Ddag
import Adag
import RandomizedDdag
/-!
# The hypothesis of Theorems 2 to 4 can be met, and cannot be dropped
-/
open Lean.Grind

variable {K : Type} [OrderedField K] {k : Nat}

/-- The matches of class `i` from `own`, and the others from `rest`. -/
def splice (i : Fin k) (own rest : Tournament k) : Tournament k where
  winner a b := if a = i ∨ b = i then own a b else rest a b
  plays a b := by have := own.plays a b; have := rest.plays a b; grind
  symm a b := by have := own.symm a b; have := rest.symm a b; grind

/-- Draw the matches of class `i` from `P`, and the others from a second draw of `P`. -/
def crossed (P : Law K (Tournament k)) (i : Fin k) : Law K (Tournament k) where
  outcomes := P.outcomes.flatMap fun a => P.outcomes.map fun b => (a.1 * b.1, splice i a.2 b.2)
  nonneg := by
    simp only [List.mem_flatMap, List.mem_map]
    rintro _ ⟨a, ha, b, hb, rfl⟩
    exact OrderedRing.mul_nonneg (P.nonneg a ha) (P.nonneg b hb)
  total := by simp only [sum_flatMap, sum_map, sum_mul_left, P.total, Semiring.mul_one]

theorem crossed_E (P : Law K (Tournament k)) (i : Fin k) {F : Tournament k → K}
    (f g : Tournament k → K) (factors : ∀ own rest, F (splice i own rest) = g rest * f own) :
    (crossed P i).E F = P.E g * P.E f := by
  rw [← P.E_mul_left]
  simp only [← P.E_mul_right]
  simp only [Law.E, crossed, sum_flatMap, sum_map, factors, Semiring.mul_assoc, sum_mul_left]

/-- **It can be met**: every law has an independent one with the same errors, and with the same law
of the don't-care outcomes. -/
theorem independence_can_be_met (P : Law K (Tournament k)) (i : Fin k) :
    ∃ Q : Law K (Tournament k), Independent Q i ∧ (∀ j, ε Q i j = ε P i j) ∧
      ∀ t, Q.Pr (SameDontCares i · t) = P.Pr (SameDontCares i · t) := by
  have same (own rest t) : SameDontCares i (splice i own rest) t ↔ SameDontCares i rest t := by
    simp +contextual [SameDontCares, splice]
  have own_match (own rest j) : splice i own rest i j = own i j := by simp [splice]
  have errors j : ε (crossed P i) i j = ε P i j := by
    simp only [ε, Law.Pr]
    rw [crossed_E P i (⟦· i j ≠ i⟧) (fun _ => 1) (by simp [own_match, Semiring.one_mul]),
      P.E_const, Semiring.one_mul]
  have rest t : (crossed P i).Pr (SameDontCares i · t) = P.Pr (SameDontCares i · t) := by
    simp only [Law.Pr]
    rw [crossed_E P i (fun _ => 1) (⟦SameDontCares i · t⟧) (by simp [same, Semiring.mul_one]),
      P.E_const, Semiring.mul_one]
  refine ⟨crossed P i, fun j t => ?_, errors, rest⟩
  rw [errors, rest]
  simp only [ε, Law.Pr]
  refine crossed_E P i _ _ fun own rest => ?_
  simp only [indicator_and, same, own_match]

/-- Each class beats those that come after it in the list. -/
def ranked (order : List Nat) : Tournament k := .of fun a b => order.idxOf a < order.idxOf b

/-- Class 1 loses to each other class with chance 1/10, and that class then wins all its matches. -/
def threeClasses : Law Rat (Tournament 3) where
  outcomes := [(1/10, ranked [0, 1, 2]), (1/10, ranked [2, 1, 0]), (8/10, ranked [1, 0, 2])]
  nonneg := by decide +kernel
  total := by decide +kernel

/-- The same for class 0 of four. -/
def fourClasses : Law Rat (Tournament 4) where
  outcomes := [(1/10, ranked [1, 0, 2, 3]), (1/10, ranked [2, 0, 1, 3]),
    (1/10, ranked [3, 0, 1, 2]), (7/10, ranked [0, 1, 2, 3])]
  nonneg := by decide +kernel
  total := by decide +kernel

/-- **Theorem 2 needs it**: the error is 1/5 and the bound 1/10. -/
theorem ddag_needs_independence :
    ∃ (P : Law Rat (Tournament 3)) (i : Fin 3),
      P.Pr (fun h => ddag h (classes 3) ≠ i) = 1 / 5 ∧
        max (∑ j ∈ (classes 3).filter (· < i), ε P i j)
            (∑ j ∈ (classes 3).filter (i < ·), ε P i j) = 1 / 10 :=
  ⟨threeClasses, 1, by decide +kernel⟩

/-- **Theorem 3 needs it**: the error is 3/10 and the bound 1/5. -/
theorem adag_needs_independence :
    ∃ (P : Law Rat (Tournament 4)) (i : Fin 4) (r : List (Fin 4)), ByError P i r ∧
      P.Pr (fun h => adag h 2 (classes 4) ≠ [i]) = 3 / 10 ∧ (∑ j ∈ r.take 2, ε P i j) = 1 / 5 :=
  ⟨fourClasses, 0, [1, 2, 3], by unfold ByError; decide +kernel⟩

/-- **Theorem 4 needs it**: the error is 1/5 and the bound 1/6. -/
theorem randomized_ddag_needs_independence :
    ∃ (P : Law Rat (Tournament 3)) (i : Fin 3) (r : List (Fin 3)), ByError P i r ∧
      mean (allDraws 2) (fun draws => P.Pr fun h => randomizedDdag h draws (classes 3) ≠ [i])
        = 1 / 5 ∧ (∑ (j, t) ∈ r.zipIdx 1, 2 * ε P i j / (t + 1)) = 1 / 6 :=
  ⟨threeClasses, 1, [0, 2], by unfold ByError; decide +kernel⟩
