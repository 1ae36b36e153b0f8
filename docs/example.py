"""The README's example. The table is simulated from a study of 529 phone owners."""

from discrim import confusion, lda, load_dataset

df = load_dataset("smartphone_simulated").drop(columns="Gender")
print(lda("Smartphone ~ .", data=df))

r = lda("Smartphone ~ .", data=df, CV=True)  # leave-one-out
print(confusion(df.Smartphone, r.class_))
