cd "$folder" || exit
git apply --verbose /solution/patch.diff ||
  patch --batch --forward --fuzz=5 -p1 -i /solution/patch.diff
